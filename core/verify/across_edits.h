#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// A user may name an input as it is called before a renaming, or after. The edits are in effect.
void addAliases(CheckSettings& settings, const Model& model, std::span<const Edit* const> edits);

/// checkEdits() where some are by hand. It holds each of those against the model before it, and each run of rewrites
/// against the model that it started from. The verdict is the weakest of them.
Verification checkAcrossEdits(Model& model, std::span<Edit* const> edits, const Checker& checker, bool alsoEach);

}  // namespace graft
