// In what paired vertices differ.
#pragma once

#include "core/diff/pairing.h"
#include "core/diff/weight_comparison.h"

namespace graft::diff {

struct Differences {
  std::vector<ModelDiff::Detail> details;
  /// The makers of one operand, before and after, where they are not a pair and one of them is unpaired.
  std::vector<std::pair<Index, Index>> substitutes;
  bool respelled = false, reshaped = false;
};

/// For a vertex of the first half that has a partner.
Differences differencesOf(const Pairing& pairing, Index index, Weights& weights);

/// Fills in the changes of inputs, outputs, functions, versions, and constants that nothing reads.
void compareInterfaces(const Pairing& pairing, Weights& weights, ModelDiff& diff);

}  // namespace graft::diff
