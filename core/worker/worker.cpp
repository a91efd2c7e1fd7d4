#include "core/worker/worker.h"

#include <csignal>

#include "core/base/algorithm.h"
#include "core/base/signals.h"
#include "core/ops/isolated_inference.h"
#include "core/worker/packet.h"

namespace graft {
namespace {

std::mutex programMutex;

/// Empty until useWorker().
Path& program() {
  static auto& path = *new Path;
  return path;
}

Path currentProgram() {
  const std::scoped_lock lock(programMutex);
  return program();
}

}  // namespace

Worker::Worker() : Worker(currentProgram(), {}) {}

std::vector<RunResult> Worker::run(const Path& model, const std::vector<NamedTensors>& feeds, std::stop_token stop) {
  Job job = Job::Run;
  std::string path = model.string();
  std::vector<NamedTensors> inputs = feeds;
  std::vector<RunResult> results;
  const auto failure = failureOf(
      [&] { Packet(child_.ask(Packet()(job, path, inputs).take(), "ONNX Runtime", limits_.model, stop))(results); });
  if (failure && failure->ends_with("crashed") && feeds.size() > 1)
    return mapped(feeds, [&](const NamedTensors& feed) { return run(model, {feed}, stop).at(0); });
  if (failure) results.assign(feeds.size(), {.error = *failure});
  return results;
}

RunResult Worker::runEncoded(const std::string& model, const NamedTensors& feed) {
  Job job = Job::RunEncoded;
  std::string encoded = model;
  NamedTensors inputs = feed;
  RunResult result;
  const auto failure = failureOf([&] {
    Packet(child_.ask(Packet()(job, encoded, inputs).take(), "ONNX Runtime", limits_.smallModel, {}))(result);
  });
  return failure ? RunResult{.error = *failure} : result;
}

std::string Worker::infer(const std::string& question) {
  Job job = Job::Infer;
  std::string copy = question;
  return child_.ask(Packet()(job, copy).take(), "ONNX's shape inference", limits_.inference, {});
}

DotSolution Worker::solve(const DotProblem& problem, const std::stop_token& stop) {
  Job job = Job::Layout;
  DotProblem copy = problem;
  DotSolution solution;
  Packet(child_.ask(Packet()(job, copy.vertices, copy.edges).take(), "Graphviz", limits_.layout, stop))(
      solution.centres, solution.routes);
  return solution;
}

WorkerPool& WorkerPool::shared() {
  // Never destroyed, as other threads may still be at work at exit. A worker ends with its parent.
  static auto& pool = *new WorkerPool;
  return pool;
}

template <class Work>
auto WorkerPool::withWorker(Work work) {
  std::list<Worker> taken;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) taken.splice(taken.end(), idle_, idle_.begin());
  auto result = work(taken.empty() ? taken.emplace_back() : taken.front());
  const std::scoped_lock lock(mutex_);
  idle_.splice(idle_.begin(), taken);
  return result;
}

std::vector<RunResult> WorkerPool::run(const Path& model, const std::vector<NamedTensors>& feeds,
                                       std::stop_token stop) {
  return withWorker([&](Worker& worker) { return worker.run(model, feeds, stop); });
}

RunResult WorkerPool::runEncoded(const std::string& model, const NamedTensors& feed) {
  return withWorker([&](Worker& worker) { return worker.runEncoded(model, feed); });
}

std::string WorkerPool::infer(const std::string& question) {
  return withWorker([&](Worker& worker) { return worker.infer(question); });
}

void useWorker(const Path& path) {
  const std::scoped_lock lock(programMutex);
  program() = path;
  runSmallModelsWith([](auto& model, auto& feed) { return WorkerPool::shared().runEncoded(model, feed); });
  inferInIsolationWith([](auto& question) { return WorkerPool::shared().infer(question); });
}

Runtime& defaultRuntime() {
  static LocalRuntime local;
  return currentProgram().empty() ? static_cast<Runtime&>(local) : WorkerPool::shared();
}

void containFaults() {
  std::signal(SIGXFSZ, SIG_IGN);
  cleanUpOnSignals();
  useWorker(siblingProgram("graft-worker"));
}

}  // namespace graft
