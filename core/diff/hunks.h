#pragma once

#include "core/diff/pair_differences.h"

namespace graft::diff {

/// Gathers the nodes that are unpaired, or that differ, into hunks, and those into groups. `differences` has an entry
/// for each vertex of the first half.
std::vector<ModelDiff::Group> groupChanges(const Pairing& pairing, std::vector<Differences> differences);

}  // namespace graft::diff
