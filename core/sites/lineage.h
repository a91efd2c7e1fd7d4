// What becomes of each node in a run of rewrites, and where each new one comes from.
#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {

class Lineage {
 public:
  /// The edits must be in effect, and outlive it. The model had `oldNodes` ids before them.
  Lineage(const Model& model, std::span<const Edit> edits, size_t oldNodes);

  /// The node that does its work in the end: itself, a new one, or none.
  NodeId survivorOf(NodeId node) const;
  /// The edits that remove it, and in turn the nodes that do its work.
  std::vector<const Edit*> removalsOf(NodeId node) const;
  /// The first of those that does more than put a node of the same operator in its place. Null if there is none.
  const Edit* takerOf(NodeId node) const;

  /// The old node that best stands for this one, and all that it was made from.
  NodeId originOf(NodeId node) const;
  void addOrigins(NodeId node, std::vector<NodeId>& origins) const;

 private:
  struct Fate {
    const Edit* addedBy = nullptr;
    const Edit* removedBy = nullptr;
    NodeId heir;
  };

  void note(const Edit& edit);

  const Model& model_;
  size_t oldNodes_;
  /// By node.
  std::vector<Fate> fates_;
};

}  // namespace graft
