#pragma once

#include <unordered_map>

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// What some values held in one run of the whole model.
using RealValues = std::unordered_map<ValueId, TensorPtr>;

/// Cuts out the site of one rewrite, before and after, and runs both. The model must be as `edit` left it, and is so
/// again afterwards. A user's rule gets harder inputs and a stricter tolerance than a built-in one. One
/// that makes an operator with no body and no kernel is not run, and counts in `rewritesAssumed`.
Verification checkRewrite(Model& model, Edit& edit, const Checker& checker, const RealValues& real = {});

}  // namespace graft
