#pragma once

#include "core/eval/runtime.h"
#include "core/io/model_writer.h"

namespace graft {

/// Which branches of a model's If nodes its runs have taken. It follows those that lie in the main graph or in each
/// other, and not those in loops and functions.
class BranchCoverage {
 public:
  explicit BranchCoverage(const Model& model);

  /// Makes each branch say that it ran, in an output of the model. `model` must be as it was when this was made.
  void instrument(const Model& model, EncodeOptions& options) const;
  /// Takes those outputs out of a run.
  void take(RunResult& run);

  bool ran(GraphId branch) const;
  /// The branches that no run took, although their If ran, and its condition is not fixed.
  std::vector<GraphId> missed(const Model& model) const;

 private:
  struct Branch {
    GraphId graph;
    bool ran = false;
  };
  std::vector<Branch> branches_;
};

/// Whether some body of `other` has the operators, attributes and constants of `body`, in the same order.
bool hasTwinIn(const Model& other, const Model& model, GraphId body);

}  // namespace graft
