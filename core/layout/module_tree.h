#pragma once

#include <map>

#include "core/layout/items.h"

namespace graft {

/// The modules of one model's graphs. They are found once for a graph, and again only when it has doubled in size, so
/// that a rewrite never regroups what the user is looking at. An id, once given, keeps its meaning.
class ModuleTree {
 public:
  /// For each item, the innermost module that it counts with. Shape arithmetic and the preparation of a weight count
  /// with the node that they serve, and a new node with the one whose value it makes or feeds.
  std::vector<ModuleId> assign(const Model& model, GraphId graph, std::span<const Item> items, const Flow& flow);

  /// Without their counts.
  const std::vector<Module>& modules() const { return modules_; }
  /// How often the modules of this graph have been found.
  uint32_t revisionOf(GraphId graph) const { return graphs_.contains(graph) ? graphs_.at(graph).revision : 0; }

 private:
  struct Found {
    size_t items = 0;
    uint32_t revision = 0;
  };

  std::vector<Module> modules_;
  std::map<GraphId, Found> graphs_;
  /// By the first value of a node.
  std::vector<std::optional<ModuleId>> byValue_;
};

}  // namespace graft
