#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

struct HandCheck {
  Verification verdict;
  /// Inputs of the edited model that belong to a run of the model before. Empty if there was none.
  NamedTensors feed;
};

/// Holds the model, which is as `edit` left it, against the model before, on inputs that mean the same to both. Of an
/// edit that changes results on purpose, it checks only that the model still runs.
HandCheck checkEditByHand(Model& model, Edit& edit, const Checker& checker);

/// `settings` without the shapes and data that are for none of this model's inputs.
CheckSettings settingsFor(const Model& model, CheckSettings settings);

}  // namespace graft
