#include "core/worker/worker.h"

#include <csignal>

#include "core/base/crash_guard.h"
#include "core/base/signals.h"
#include "core/worker/packet.h"

namespace graft {

std::vector<RunResult> Worker::run(const Path& model, const std::vector<NamedTensors>& feeds, std::stop_token stop) {
  Job job = Job::Run;
  std::string path = model.string();
  std::vector<NamedTensors> inputs = feeds;
  std::vector<RunResult> results;
  try {
    Packet(child_.ask(Packet()(job, path, inputs).take(), "ONNX Runtime", limits_.model, stop))(results);
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    results.assign(feeds.size(), {.error = error.what()});
  }
  return results;
}

RunResult Worker::runEncoded(const std::string& model, const NamedTensors& feed) {
  Job job = Job::RunEncoded;
  std::string encoded = model;
  NamedTensors inputs = feed;
  RunResult result;
  try {
    Packet(child_.ask(Packet()(job, encoded, inputs).take(), "ONNX Runtime", limits_.smallModel, {}))(result);
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    result = {.error = error.what()};
  }
  return result;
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

void containFaults() {
  std::signal(SIGXFSZ, SIG_IGN);
  cleanUpOnSignals();
  installCrashGuard();
  runSmallModelsWith([](auto& model, auto& feed) { return WorkerPool::shared().runEncoded(model, feed); });
}

}  // namespace graft
