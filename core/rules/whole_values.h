#pragma once

#include "core/rules/context.h"

namespace graft {

/// The elements of a list or number that is computed from sizes, also by way of floats, as long as every step keeps
/// them whole. The rounding of floats is not taken into account. Unproven for anything else.
Datum wholeValues(const Context& context, const Datum& value);

}  // namespace graft
