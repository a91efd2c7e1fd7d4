// Whether the weights that a rewrite computes still mean what their exact values would.
#pragma once

#include "core/ops/call.h"

namespace graft {

/// Throws where an output of a call on constants has overflowed or underflowed, or has spread an infinity.
void checkRange(const Call& call, size_t output, const Tensor& result);

/// A large number in a 16-bit constant that the call adds to data. A large shift mostly cancels a large mean, so that
/// errors of rounding which are small beside the mean drown what is left.
std::optional<double> largeShiftOf(const Call& call);

/// Whether an output of a call on constants has been rounded to 16 bits.
bool isRoundedToHalf(const Call& call, size_t output, const Tensor& result);

}  // namespace graft
