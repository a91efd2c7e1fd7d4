#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// Runs the model before and after `edits`, all of which have been made, and on a difference finds the first guilty
/// one. Then checks their sites: each of a user's rules, and of built-in ones one of each kind, or with `alsoEach` all.
/// The model is as it was afterwards.
Verification checkEdits(Model& model, std::span<Edit* const> edits, const Checker& checker, bool alsoEach = false);

/// Runs two models that have the same inputs and outputs.
Verification checkModels(const Model& original, const Model& other, const Checker& checker);

/// The graph inputs that something read before `edits`, and nothing reads now.
std::vector<std::string> inputsLeftUnused(Model& model, std::span<Edit* const> edits);

}  // namespace graft
