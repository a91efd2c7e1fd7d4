#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// Two models, value by value.
struct ValueComparison {
  struct Pair {
    /// What makes the two values, by DiffSide.
    std::array<NodeId, 2> nodes;
    /// The largest difference, over the largest magnitude. It is 1 for another type or shape.
    double error = 0;
  };
  /// Those that could be computed and compared.
  std::vector<Pair> pairs;
  /// Nothing where none parts.
  std::optional<FirstDifference> first;
  Pair firstPair;
};

/// Runs two models side by side, on the inputs that gave `verdict` if it has any. Throws where the first fails, or the
/// second does before any pair has parted.
ValueComparison compareValues(const Model& before, const Model& after, const Verification& verdict,
                              const Checker& checker);

}  // namespace graft
