// A diff with both models drawn: all that the window needs to show it, whatever happens to the models afterwards.
#pragma once

#include <array>

#include "core/report/figure.h"

namespace graft {

struct SideBySide {
  /// Where a hunk is on one side: its own nodes, or else those next to it.
  struct Spot {
    GraphId graph = Model::mainGraph;
    std::vector<NodeId> nodes;
  };
  struct Change {
    size_t group = 0, hunk = 0;
    std::array<Spot, 2> spots;
  };
  struct Half {
    /// Of the main graph, and of each other that has a change.
    std::map<GraphId, std::shared_ptr<const Drawing>> drawings;
    std::map<GraphId, std::string> scopes;
    Marks marks;
    /// The same node on the other side; and the change that a node is part of.
    std::unordered_map<NodeId, NodeId> partners;
    std::unordered_map<NodeId, size_t> changes;
  };

  ModelDiff diff;
  /// In the order of the model.
  std::vector<Change> changes;
  /// Indices into them, by group and hunk.
  std::vector<std::vector<size_t>> changesOfGroups;
  std::array<Half, 2> halves;

  const ModelDiff::Hunk& hunkOf(const Change& change) const { return diff.groups[change.group].hunks[change.hunk]; }
};

SideBySide sideBySideOf(const ModelPair& models, ModelDiff diff);

}  // namespace graft
