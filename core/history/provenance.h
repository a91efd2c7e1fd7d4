// What the edits of a history did, in words, and where a node came from.
#pragma once

#include "core/history/workspace.h"

namespace graft {

/// One edit of a history.
struct RewriteNote {
  /// Indices of the step, and of the edit in it.
  size_t step = 0, index = 0;
  std::string rule, site, scope;
  /// "Add, Clip, Mul, Div → HardSwish".
  std::string change;
};

RewriteNote describeRewrite(const Workspace& workspace, size_t step, size_t index);
std::vector<RewriteNote> rewritesOf(const Workspace& workspace, size_t step);

/// The nodes that stand where an edit was made, while it is the newest in effect: those that it made, or else those
/// next to what it removed. None is a Constant.
std::vector<NodeId> nodesLeftBy(const Model& model, const Edit& edit);

/// What has become of `nodes` after these later edits: each that one removed gives way to those that it added.
std::vector<NodeId> successorsOf(std::span<Edit* const> later, const Model& model, const std::vector<NodeId>& nodes);

struct Provenance {
  struct Original {
    NodeId node;
    std::string op, name;
  };
  /// Oldest first. They made the node, or what it was made from, or computed a constant that it reads.
  std::vector<RewriteNote> rewrites;
  /// The nodes of the opened model that went into it, producers first, without Constant.
  std::vector<Original> originals;
};

/// Empty for a node that no step in effect has had a hand in.
Provenance provenanceOf(const Workspace& workspace, NodeId node);

}  // namespace graft
