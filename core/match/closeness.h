// Tells a near miss from a chance resemblance, and ranks attempts.
#pragma once

#include "core/match/attempt.h"

namespace graft {

/// What a node that agrees earns; what another operator or a missing node costs; and a lesser difference of structure.
constexpr int nodePoints = 2, changePenalty = 4, slightPenalty = 2;

/// Points for what agrees and what differs.
struct Closeness {
  int differences = 0;
  int support = 0;
  int penalty = 0;
  int nodes = 0;
  bool plausible = false;

  /// Whether nothing but the opset stands in the way.
  bool fits() const { return penalty == 0; }
  /// Counting differences alone would favour an attempt that hides two faults by leaving their nodes out.
  bool closerThan(const Closeness& other) const {
    const auto rank = [](const Closeness& c) {
      return std::tuple(c.differences > 0, !c.fits(), c.penalty - c.support, c.differences, -c.nodes);
    };
    return rank(*this) < rank(other);
  }
};

/// The most differences in the pattern itself that a near miss of this rule may have.
int differenceBudget(const Rule& rule);

/// How many of those may be a missing node or another operator.
int operatorBudget(const Rule& rule);

/// Whether the search also supposes that text of this file has a wrong operand, or operands in the wrong order.
/// Built-in text has neither, so such a reading of it would be chance.
inline bool mayHaveSlips(Span text) { return !text.source->builtIn; }

Closeness closenessOf(const Model& model, const Rule& rule, std::span<const MatchedNode> nodes,
                      std::span<const Fault> faults, int agreements);

}  // namespace graft
