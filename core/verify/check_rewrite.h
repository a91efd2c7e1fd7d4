#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// Cuts out the site of one rewrite, before and after, and runs both. The model must be as `edit` left it, and is so
/// again afterwards.
Verification checkRewrite(Model& model, Edit& edit, const Checker& checker);

/// Checks each of `edits`, all of which have been made, up to the first that differs. Lossy ones without a
/// `within` are left out. With `oneOfEachKind`, so are those that repeat an earlier one's rule, operators, types and
/// small constants.
Verification checkEachRewrite(Model& model, std::span<Edit* const> edits, const Checker& checker,
                              bool oneOfEachKind = false);

}  // namespace graft
