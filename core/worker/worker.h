// Graphviz and ONNX Runtime in a child process, where a crash or a hang fails one job and takes no unsaved work along.
#pragma once

#include <list>

#include "core/eval/runtime.h"
#include "core/layout/dot.h"
#include "core/worker/child.h"

namespace graft {

/// Serves one thread at a time.
class Worker : public Runtime {
 public:
  /// How long a job may take before it counts as hung.
  struct Limits {
    std::chrono::seconds layout{10}, smallModel{60}, model{600};
  };

  Worker() : Worker(siblingProgram("graft-worker"), {}) {}
  Worker(Path program, Limits limits) : child_(std::move(program)), limits_(limits) {}

  /// A crash or a hang is the error of every run.
  std::vector<RunResult> run(const Path& model, const std::vector<NamedTensors>& feeds, std::stop_token stop) override;
  RunResult runEncoded(const std::string& model, const NamedTensors& feed);
  DotSolution solve(const DotProblem& problem, const std::stop_token& stop);

 private:
  Child child_;
  Limits limits_;
};

/// Serves any number of threads, each with a worker of its own while it waits.
class WorkerPool : public Runtime {
 public:
  /// The one that the whole program shares.
  static WorkerPool& shared();

  std::vector<RunResult> run(const Path& model, const std::vector<NamedTensors>& feeds, std::stop_token stop) override;
  RunResult runEncoded(const std::string& model, const NamedTensors& feed);

 private:
  template <class Work>
  auto withWorker(Work work);

  std::mutex mutex_;
  std::list<Worker> idle_;
};

/// For a program's start. From then on runSmallModel() uses the shared pool, a crash in ONNX's inference is an error
/// of that node, a limit on the size of files is an error of that write, and Ctrl-C leaves no file behind.
void containFaults();

/// What graft-worker makes of one request.
std::string answerRequest(std::string request);

}  // namespace graft
