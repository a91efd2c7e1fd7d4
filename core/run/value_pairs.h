#pragma once

#include "core/diff/diff.h"

namespace graft {

/// The computed values of two main graphs that should hold the same, to judge by the nodes that their diff pairs. Each
/// is in one pair at most, and the pairs are in the order of the first model.
std::vector<std::pair<ValueId, ValueId>> pairValues(const Model& before, const Model& after, const ModelDiff& diff);

}  // namespace graft
