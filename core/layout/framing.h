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
  /// These are frames, if those around them are. A stack is open while one of its members is.
  std::set<ModuleId> open;
  /// The chips of the nodes that make these values are open.
  std::set<ValueId> unfolded;
  /// The rules whose matches are one box each.
  std::set<std::string> collapsedRules;
  /// It draws each of its nodes, whatever is closed.
  std::optional<Isolation> isolation;
  /// Groups have no shapes below them, and inputs and outputs only names, until one is opened.
  bool isTerse = false;
  /// How often what is open has been chosen anew, to show a graph at a glance.
  uint32_t overviews = 0;
  bool operator==(const Framing&) const = default;

  bool isOpen(const std::vector<Module>& modules, ModuleId module) const;
  /// With those around it. Of a stack, the first member.
  void expand(const std::vector<Module>& modules, ModuleId module);
  /// With those inside it.
  void collapse(const std::vector<Module>& modules, ModuleId module);

  /// Which modules to leave closed. `Repeats` are all of a stack but its first.
  enum class Closed : uint8_t { None, Repeats, All };
  void closeOnly(const std::vector<Module>& modules, Closed closed);
};

/// Nodes to be drawn as one box.
struct Bundle {
  std::string title;
  std::vector<NodeId> nodes;
};

}  // namespace graft
