// What differs between two models, or between two moments of one. Nodes are paired by structure, with names as hints.
#pragma once

#include <functional>
#include <stop_token>

#include "core/graph/model.h"

namespace graft {

enum class DiffSide : uint8_t { Before, After };

/// Gives either model. What it returns may change into the other with the next call.
using ModelPair = std::function<const Model&(DiffSide)>;

/// Plain data, which outlives both models. Its ids belong to the model of their side.
struct ModelDiff {
  struct NodeRef {
    NodeId id;
    GraphId graph;
    Op op;
    std::string name, scope;

    /// "y", "y in f".
    std::string text() const { return scope.empty() ? name : name + " in " + scope; }
  };

  /// A constant with other values. However many nodes read it, it is listed once.
  struct Weight {
    std::string nameBefore, nameAfter;
    /// The elements of a small one, or else its type and shape.
    std::string before, after;
    /// Where both have one shape, and types that Graft can read.
    struct Distance {
      int64_t differing = 0, elements = 0;
      /// The largest difference; and that over the largest magnitude before.
      double largest = 0, relative = 0;
    };
    std::optional<Distance> distance;
    /// They have one type and shape, and the data of one or both is missing, so they may be equal.
    bool isUndecided = false;

    /// "3 → 4", "1 of 64 values, by up to 0.5 (12% of the largest)".
    std::string text() const;
  };

  /// One thing in which two paired nodes differ.
  struct Detail {
    enum class Kind : uint8_t { Attribute, Input, Type, Scope, Weight };
    Kind kind;
    /// Of the attribute, operand or output.
    std::string name;
    std::string before, after;
    /// For Weight: its index.
    size_t weight = 0;
  };

  struct Changed {
    NodeRef before, after;
    /// None for a node that only takes over a result of those that were removed around it.
    std::vector<Detail> details;
  };

  /// Neighbouring nodes that changed together.
  struct Hunk {
    std::vector<NodeRef> removed, added;
    std::vector<Changed> changed;
    /// A few nodes next to it, before and after. Either of a pair may be missing.
    std::vector<std::pair<NodeId, NodeId>> context;
    /// Where it is one rewrite of a history: the name of its site.
    NodeRef site;

    /// Sorts hunks as they come in the model.
    size_t rank = 0;

    /// Its site, or else its last node.
    const NodeRef& place() const;
    std::vector<NodeId> nodes(DiffSide side) const;
    std::vector<NodeId> contextOn(DiffSide side) const;
  };

  /// Hunks that do the same.
  struct Group {
    /// "Add, Clip, Mul, Div → HardSwish".
    std::string title;
    std::vector<Hunk> hunks;
  };

  /// A change of an input, an output, a function, an opset or the IR version.
  struct InterfaceChange {
    /// "input", "output", "function", "opset" or "ir_version".
    std::string kind;
    /// "added", "removed", "renamed", "moved", "type", "default", "source" or "version".
    std::string change;
    std::string name, scope, before, after;

    std::string text() const;
  };

  size_t nodesBefore = 0, nodesAfter = 0;
  /// `changed` counts the nodes that differ in more than their weights.
  size_t removed = 0, added = 0, changed = 0;
  /// Nodes that are written differently and mean the same; and nodes whose shape differs because an input's does.
  size_t respelled = 0, reshaped = 0;
  /// Constants that nothing reads, and that only one side has.
  size_t unusedRemoved = 0, unusedAdded = 0;
  std::vector<InterfaceChange> interface;
  std::vector<Weight> weights;
  /// The commonest first.
  std::vector<Group> groups;
  /// All nodes that both have.
  std::vector<std::pair<NodeId, NodeId>> pairs;

  bool isEmpty() const {
    return groups.empty() && interface.empty() && weights.empty() && unusedRemoved + unusedAdded == 0;
  }
  /// "96 nodes removed, 24 added, 2 changed; 5 weights changed".
  std::string summary() const;
  /// "strides: [1, 1] → [2, 2]".
  std::string textOf(const Detail& detail) const;
};

std::string_view nameOf(ModelDiff::Detail::Kind kind);

/// Weights are read piece by piece, and only where the two do not share them.
ModelDiff diffModels(const ModelPair& models, const std::stop_token& stop = {});
ModelDiff diffModels(const Model& before, const Model& after, const std::stop_token& stop = {});

}  // namespace graft
