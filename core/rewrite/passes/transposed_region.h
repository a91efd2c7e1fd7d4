// Which nodes around a Transpose should work in another order of axes, so that the fewest Transposes remain.
#pragma once

#include "core/ops/permutation.h"

namespace graft {

/// A node with the permutations of its data and of its outputs.
struct PermutedNode {
  NodeId id;
  AxisUse use;
  Sizes in, out;
};

struct TransposedRegion {
  /// Producers first. Empty where nothing is gained.
  std::vector<PermutedNode> nodes;
  /// The nodes at which a change may give another answer.
  std::vector<NodeId> examined;
};

/// The region that takes in a reader of this Transpose. It has fewer Transposes around it once it is permuted, they
/// move no more elements than before, and no large constant is needed in two orders.
TransposedRegion regionAfter(const Model& model, NodeId transpose);

/// Whether a value reads the same under this permutation, which may be of a higher rank.
bool ignoresPermutation(const Value& value, const Sizes& perm);

}  // namespace graft
