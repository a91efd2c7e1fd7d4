// Which part of a model is drawn, and what is folded away.
#pragma once

#include <set>

#include "core/layout/picture.h"

namespace graft {

struct Isolation {
  enum class Kind : uint8_t { Around, Upstream, Downstream };
  Kind kind = Kind::Around;
  /// The nodes that make these. Values outlast the rewrite of their nodes.
  std::vector<ValueId> anchors;
  /// For Around: how many links away.
  int reach = 3;
  bool operator==(const Isolation&) const = default;
};

struct Framing {
  GraphId graph = Model::mainGraph;
  std::set<ModuleId> closed;
  /// The rules whose matches are one box each.
  std::set<std::string> collapsedRules;
  std::optional<Isolation> isolation;
  bool operator==(const Framing&) const = default;
};

/// Nodes to be drawn as one box.
struct Bundle {
  std::string title;
  std::vector<NodeId> nodes;
};

/// The modules that, once closed, leave the model's outermost parts: the largest below its wrappers.
std::set<ModuleId> outermostParts(const std::vector<Module>& modules);
/// All repeated modules but the first of each kind.
std::set<ModuleId> repeatedParts(const std::vector<Module>& modules);

}  // namespace graft
