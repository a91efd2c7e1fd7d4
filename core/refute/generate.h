#pragma once

#include "core/refute/dice.h"
#include "core/refute/specimen.h"

namespace graft::refute {

/// Builds a graph along a rule's pattern, without regard to its conditions. Throws where the choices do not fit.
/// Free choices seldom fit a large pattern, so with a `model`, all but a few are made as they were there.
Sketch generate(const Rule& rule, const Specimen* model, Dice& dice);

}  // namespace graft::refute
