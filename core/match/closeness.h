// Tells a near miss from a chance resemblance, and ranks attempts.
#pragma once

#include "core/match/attempt.h"

namespace graft {

/// Points for what agrees and what differs.
struct Closeness {
  int differences = 0;
  int support = 0;
  int penalty = 0;
  bool plausible = false;

  /// Fewer differences, and then more evidence.
  bool closerThan(const Closeness& other) const {
    return std::pair(differences, penalty - support) < std::pair(other.differences, other.penalty - other.support);
  }
};

/// The most differences in the pattern itself that a near miss of this rule may have.
int differenceBudget(const Rule& rule);

/// How many of those may be a missing node or another operator.
int operatorBudget(const Rule& rule);

Closeness closenessOf(const Model& model, const Rule& rule, std::span<const MatchedNode> nodes, std::span<const Fault> faults, int agreements);

}  // namespace graft
