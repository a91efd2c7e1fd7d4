// Keeps a run of rules from making the model larger.
#pragma once

#include "core/match/attempt.h"

namespace graft {

/// One budget for all weights and nodes: what they took when the run began, and a little more. What one rewrite frees,
/// another may use. Rewrites are judged by their types, before anything is computed.
class SizeBudget {
 public:
  explicit SizeBudget(const Model& model);

  /// Whether a node on constants may be replaced by its results.
  bool allowsFolding(NodeId node) const;
  /// Whether a match may copy the weights that it computes from and that others go on reading. A rule that makes more
  /// of a weight that it replaces does so on purpose.
  bool allows(const Attempt& match) const;

  /// Takes into account the nodes that a rewrite has removed and added.
  void record(const Edit& edit);

 private:
  bool hasRoomFor(double bytes) const;

  const Model& model_;
  double limit_;
};

}  // namespace graft
