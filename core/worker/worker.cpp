#include "core/worker/worker.h"

#include <csignal>

#include "core/base/algorithm.h"
#include "core/base/signals.h"
#include "core/ops/isolated_inference.h"
#include "core/worker/operator_libraries.h"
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

/// Those that a new worker starts with.
std::vector<std::string>& arguments() {
  static auto& all = *new std::vector<std::string>;
  return all;
}

std::vector<std::string> currentArguments() {
  const std::scoped_lock lock(programMutex);
  return arguments();
}

uint64_t bytesOf(const NamedTensors& tensors) {
  uint64_t bytes = 0;
  for (const NamedTensor& item : tensors) bytes += item.tensor->byteSize();
  return bytes;
}

/// Small feeds travel together, and a large one alone.
std::vector<NamedTensors> firstFeeds(std::span<const NamedTensors> feeds) {
  constexpr uint64_t mostBytes = 1U << 20U;
  std::vector<NamedTensors> some;
  uint64_t bytes = 0;
  for (const NamedTensors& feed : feeds) {
    bytes += bytesOf(feed);
    if (bytes > mostBytes && !some.empty()) break;
    some.push_back(feed);
  }
  return some;
}

}  // namespace

Worker::Worker() : Worker(currentProgram(), {}) {}

Worker::Worker(Path program, Limits limits) : child_(std::move(program), currentArguments()), limits_(limits) {}

void Worker::runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
                     const std::stop_token& stop) {
  constexpr uint64_t largestSmall = 64U << 10U;
  const bool isSmall =
      model.encoded.size() + bytesOf(model.weights) <= largestSmall &&
      std::ranges::all_of(feeds, [](const NamedTensors& feed) { return bytesOf(feed) <= largestSmall; });
  runWithin(isSmall ? std::min(limits_.smallModel, limits_.model) : limits_.model, model, feeds, receive, stop);
}

RunResult Worker::runEncoded(const std::string& model, const NamedTensors& feed) {
  RunResult result;
  runWithin(limits_.smallModel, {model}, {&feed, 1}, [&](size_t, RunResult own) { result = std::move(own); }, {});
  return result;
}

void Worker::runWithin(std::chrono::seconds limit, const RunnableModel& model, std::span<const NamedTensors> feeds,
                       const Receiver& receive, const std::stop_token& stop) {
  // The number of the request after which the child held this model. The receiver may make others.
  std::optional<uint64_t> heldAfter;
  bool goesSingly = false;
  for (size_t done = 0; done < feeds.size();) {
    std::vector<NamedTensors> some = firstFeeds(feeds.subspan(done, goesSingly ? 1 : std::dynamic_extent));
    Job job = heldAfter == child_.requestCount() ? Job::Run : Job::Load;
    bool areLast = done + some.size() == feeds.size();
    Packet request;
    request(job);
    if (job == Job::Load) {
      RunnableModel copy = model;
      if (copy.libraries.empty()) copy.libraries = operatorLibraries();
      request(copy);
    }
    request(some, areLast);
    std::vector<RunResult> results;
    try {
      Packet(child_.ask(request.take(), "ONNX Runtime", limit, stop))(results);
      heldAfter = child_.requestCount();
    } catch (const Crash& crash) {
      // Only one at a time tells which feed it was.
      goesSingly = true;
      // A child that ended between two requests has only lost its model.
      if (some.size() == 1 && job == Job::Load)
        results = {crash.lacksMemory() ? RunResult::outOfMemory() : RunResult{.error = crash.what()}};
    } catch (const FileError&) {
      throw;
    } catch (const Error& hang) {
      results.assign(feeds.size() - done, {.error = hang.what()});
    }
    for (RunResult& result : results) receive(done++, std::move(result));
  }
}

std::string Worker::infer(const std::string& question) {
  Job job = Job::Infer;
  std::string copy = question;
  return child_.ask(Packet()(job, copy).take(), "ONNX's shape inference", limits_.inference, {});
}

template <class Answer, class... Items>
Answer Worker::ask(const std::stop_token& stop, Items... request) {
  Packet reply(child_.ask(Packet()(request...).take(), "ONNX Runtime", limits_.model, stop));
  std::string error;
  reply(error);
  if (!error.empty()) throw Error(error);
  Answer answer{};
  reply(answer);
  return answer;
}

std::string Worker::runtimeVersion() { return ask<std::string>({}, Job::Version); }

void Worker::deploy(int slot, Deployment deployment, const std::stop_token& stop) {
  deployment.libraries = operatorLibraries();
  ask<bool>(stop, Job::Deploy, slot, std::move(deployment));
}

double Worker::feed(int slot, NamedTensors inputs, const std::stop_token& stop) {
  return ask<double>(stop, Job::Feed, slot, std::move(inputs));
}

double Worker::time(int slot, int runs, const std::stop_token& stop) {
  return ask<double>(stop, Job::Time, slot, runs);
}

Path Worker::endProfile(int slot, const std::stop_token& stop) { return ask<std::string>(stop, Job::EndProfile, slot); }

WorkerPool& WorkerPool::shared() {
  // Never destroyed, as other threads may still be at work at exit. A worker ends with its parent.
  static auto& pool = *new WorkerPool;
  return pool;
}

void WorkerPool::withWorker(const std::function<void(Worker&)>& work) {
  std::list<Worker> taken;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) taken.splice(taken.end(), idle_, idle_.begin());
  work(taken.empty() ? taken.emplace_back() : taken.front());
  const std::scoped_lock lock(mutex_);
  idle_.splice(idle_.begin(), taken);
}

void WorkerPool::runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
                         const std::stop_token& stop) {
  withWorker([&](Worker& worker) { worker.runEach(model, feeds, receive, stop); });
}

RunResult WorkerPool::runEncoded(const std::string& model, const NamedTensors& feed) {
  RunResult result;
  withWorker([&](Worker& worker) { result = worker.runEncoded(model, feed); });
  return result;
}

std::string WorkerPool::infer(const std::string& question) {
  std::string answer;
  withWorker([&](Worker& worker) { answer = worker.infer(question); });
  return answer;
}

std::string WorkerPool::runtimeVersion() {
  std::string version;
  withWorker([&](Worker& worker) { version = worker.runtimeVersion(); });
  return version;
}

void useRuntimeLibrary(const Path& library) {
  {
    const std::scoped_lock lock(programMutex);
    // The loader would search for a bare name.
    arguments() = {std::filesystem::absolute(library).string()};
  }
  // Otherwise a check would go on without the runtime, and only warn.
  WorkerPool::shared().runtimeVersion();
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
