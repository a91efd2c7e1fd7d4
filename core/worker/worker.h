// Graphviz and ONNX Runtime in a child process, where a crash or a hang fails one job and takes no unsaved work along.
#pragma once

#include "core/eval/runtime.h"
#include "core/layout/dot.h"
#include "core/worker/child.h"

namespace graft {

/// Serves one thread at a time.
class Worker : public Runtime {
 public:
  explicit Worker(Path program = siblingProgram("graft-worker")) : child_(std::move(program)) {}

  /// A crash or a hang is the error of every run.
  std::vector<RunResult> run(const Path& model, const std::vector<NamedTensors>& feeds, std::stop_token stop) override;
  DotSolution solve(const DotProblem& problem, const std::stop_token& stop);

 private:
  Child child_;
};

/// What graft-worker makes of one request.
std::string answerRequest(std::string request);

}  // namespace graft
