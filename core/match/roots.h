// Where a search is worth starting.
#pragma once

#include <span>

#include "core/graph/model.h"
#include "core/rules/rule.h"

namespace graft {

/// The nodes at which a match may have its root, in the model's order: those near its rarest operator.
std::vector<NodeId> possibleRoots(const Model& model, const Rule& rule);

/// All nodes with an operator that a root may have, by id.
std::vector<NodeId> everyRoot(const Model& model, const Rule& rule);

/// Like possibleRoots(), among the nodes whose pattern may reach up to one of `touched`.
std::vector<NodeId> possibleRootsNear(const Model& model, const Rule& rule, std::vector<NodeId> touched);

/// The roots of all attempts that may have this node in them, the nearest first.
std::vector<NodeId> rootsAround(const Model& model, const Rule& rule, NodeId node);

/// False where the model has never had an operator that every match has.
bool mayHaveMatches(const Model& model, const Rule& rule);
/// False where the model lacks too many of the rule's operators for any near miss.
bool mayHaveNearMisses(const Model& model, const Rule& rule);
bool mayBeNearRoot(const Rule& rule, const Node& node);
/// The nodes at which a near miss may have its root, by id.
std::vector<NodeId> nearRoots(const Model& model, const Rule& rule);

struct Upstream {
  NodeId node;
  /// How many nodes above the root it stands.
  int depth;
};

/// Whether an attempt with these nodes has, near their places, all the operators that every match has, but for those
/// that a near miss may lack. nearRoots() leaves out only roots where this cannot hold.
bool hasEnoughLandmarks(const Model& model, const Rule& rule, std::span<const Upstream> nodes);

}  // namespace graft
