#pragma once

#include "core/replacement/soundness.h"

namespace graft {

/// Objects where the model has a target, and the result would bring in something that it lacks.
std::optional<Objection> checkTarget(const Plan& plan, const Substitution& result, std::span<const NodeId> removed);

}  // namespace graft
