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
  Worker(Path program, Limits limits);

  /// A crash is the error of its feed alone. A hang is that of all later ones too.
  void runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
               const std::stop_token& stop) override;
  RunResult runEncoded(const std::string& model, const NamedTensors& feed);
  std::string infer(const std::string& question);
  std::string runtimeVersion();

  // Timing. The child holds a model in each slot, until another takes the slot. All throw where the model fails.
  void deploy(int slot, Deployment deployment, const std::stop_token& stop);
  /// Sets the inputs of its runs, makes one, and returns the seconds that it took.
  double feed(int slot, NamedTensors inputs, const std::stop_token& stop);
  /// See LoadedModel.
  double time(int slot, int runs, const std::stop_token& stop);
  Path endProfile(int slot, const std::stop_token& stop);

 private:
  void runWithin(std::chrono::seconds limit, const RunnableModel& model, std::span<const NamedTensors> feeds,
                 const Receiver& receive, const std::stop_token& stop);
  template <class Answer, class... Items>
  Answer ask(const std::stop_token& stop, Items... request);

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
  std::string runtimeVersion();

 private:
  void withWorker(const std::function<void(Worker&)>& work);

  std::mutex mutex_;
  std::list<Worker> idle_;
};

/// Names graft-worker, for the whole process. From then on, all foreign code that may crash runs there.
void useWorker(const Path& path);
/// Makes workers load this library as ONNX Runtime. It has to come before any work. Throws where they cannot.
void useRuntimeLibrary(const Path& library);
/// The shared pool, or without a worker, this process.
Runtime& defaultRuntime();

/// For a program's start: uses the graft-worker beside it. A limit on the size of files is then an error of that write,
/// and Ctrl-C leaves no file behind.
void containFaults();

/// What graft-worker makes of one request.
std::string answerRequest(std::string request);

}  // namespace graft
