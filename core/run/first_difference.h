#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// Runs two models side by side, on the inputs that gave `verdict` if it has any. Nothing where no pair of values
/// parts, or none can be computed.
std::optional<FirstDifference> findFirstDifference(const Model& before, const Model& after, const Verification& verdict,
                                                   const Checker& checker);

}  // namespace graft
