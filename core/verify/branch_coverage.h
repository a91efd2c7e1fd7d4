#pragma once

#include "core/eval/runtime.h"
#include "core/io/model_writer.h"

namespace graft {

/// Which bodies of a model's If and Loop nodes its runs have entered. It follows those that lie in the main graph or in
/// each other, and not those in a Scan or a function.
class BranchCoverage {
 public:
  explicit BranchCoverage(const Model& model);

  /// Makes each branch say that it ran, in an output of the model. `model` must be as it was when this was made.
  void instrument(const Model& model, EncodeOptions& options) const;
  /// Takes those outputs out of a run.
  void take(RunResult& run);

  bool ran(GraphId branch) const;
  /// The branches that no run took, although their node ran, and its condition is not fixed.
  std::vector<GraphId> missed(const Model& model) const;

 private:
  struct Branch {
    GraphId graph;
    bool ran = false;
  };
  std::vector<Branch> branches_;
  bool hasReports_ = false;
};

}  // namespace graft
