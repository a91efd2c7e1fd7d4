#pragma once

#include "core/ops/call.h"

namespace graft {

/// What the newest specification means by an operand that is left out, its prose included.
Reading documentedDefault(const Call& call, const Operand& operand);

/// The type of a convolution's weight, whichever input that is.
const Type& weightType(const Call& call);

/// The padding of a sliding window where something other than `pads` decides it.
std::optional<Reading> automaticPads(const Call& call);

}  // namespace graft
