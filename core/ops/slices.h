// How many elements a Slice or a Range has, where its bounds may be symbolic.
#pragma once

#include "core/graph/dim.h"

namespace graft {

/// Unknown where the sign of a bound is open, or runtimes disagree.
Dim slicedSize(Dim size, Dim start, Dim end, Dim step);
/// How many steps it takes to reach or pass `distance`. Both may be negative.
Dim stepsWithin(Dim distance, Dim step);

}  // namespace graft
