// ONNX Runtime and ONNX's shape inference in a child process, where a crash or a hang fails one job and takes
// no unsaved work along.
#pragma once

#include <list>

#include "core/eval/runtime.h"
#include "core/worker/child.h"

namespace graft {

/// Serves one thread at a time.
class Worker : public Runtime {
 public:
  /// How long a job may take before it counts as hung.
  struct Limits {
    std::chrono::seconds smallModel{60}, model{600}, inference{10};
  };

  /// Starts the program that useWorker() was given.
  Worker();
  Worker(Path program, Limits limits) : child_(std::move(program)), limits_(limits) {}

  /// A crash is the error of its feed alone. A hang is that of all later ones too.
  void runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
               const std::stop_token& stop) override;
  RunResult runEncoded(const std::string& model, const NamedTensors& feed);
  std::string infer(const std::string& question);

 private:
  void runWithin(std::chrono::seconds limit, const RunnableModel& model, std::span<const NamedTensors> feeds,
                 const Receiver& receive, const std::stop_token& stop);

  Child child_;
  Limits limits_;
};

/// Serves any number of threads, each with a worker of its own while it waits.
class WorkerPool : public Runtime {
 public:
  /// The one that the whole program shares.
  static WorkerPool& shared();

  void runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
               const std::stop_token& stop) override;
  RunResult runEncoded(const std::string& model, const NamedTensors& feed);
  std::string infer(const std::string& question);

 private:
  void withWorker(const std::function<void(Worker&)>& work);

  std::mutex mutex_;
  std::list<Worker> idle_;
};

/// Names graft-worker, for the whole process. From then on, all foreign code that may crash runs there.
void useWorker(const Path& path);
/// The shared pool, or without a worker, this process.
Runtime& defaultRuntime();

/// For a program's start: uses the graft-worker beside it. A limit on the size of files is then an error of that write,
/// and Ctrl-C leaves no file behind.
void containFaults();

/// What graft-worker makes of one request.
std::string answerRequest(std::string request);

}  // namespace graft
