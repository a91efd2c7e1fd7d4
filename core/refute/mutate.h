#pragma once

#include "core/refute/dice.h"

namespace graft::refute {

/// Makes one random change: to sizes, ranks, types, constants, operands, users or the opset. The graph may then be
/// invalid, and the facts of its results are out of date. Throws where the change cannot be made.
void mutate(Sketch& sketch, Dice& dice);

}  // namespace graft::refute
