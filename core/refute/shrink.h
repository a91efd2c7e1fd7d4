#pragma once

#include "core/refute/sketch.h"

namespace graft::refute {

/// Graphs that are each one step simpler, the boldest steps first. Many are invalid. Steps cannot go on for ever.
std::vector<Sketch> simplerThan(const Sketch& sketch);

}  // namespace graft::refute
