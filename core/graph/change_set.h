#pragma once

#include "core/graph/model.h"

namespace graft {

/// What some edits touched. It is the same whether they were done or undone, and outlives them. Ids may repeat.
struct ChangeSet {
  /// Nodes that came, went or moved, or got another input or output.
  std::vector<NodeId> nodes;
  /// Values that got another definition or other facts.
  std::vector<ValueId> values;
  /// Values that gained or lost a use, once for each.
  std::vector<ValueId> used;
  /// An opset or a function changed, which concerns nodes anywhere. The lists are then empty.
  bool everything = false;

  /// The edit may be in effect or undone.
  void add(const Model& model, const Edit& edit);
  void add(const ChangeSet& other);
  bool empty() const { return !everything && nodes.empty() && values.empty() && used.empty(); }
};

}  // namespace graft
