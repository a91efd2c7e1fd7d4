#pragma once

#include "core/refute/sketch.h"

namespace graft::refute {

/// The sketch as an `example` of the rule language. Throws where a constant has no literal.
std::string exampleText(const Sketch& sketch);

}  // namespace graft::refute
