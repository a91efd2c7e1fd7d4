#pragma once

#include "core/ops/call.h"

namespace graft {

/// Computes a call whose inputs are all constant and whose one output has been inferred, for the operators that
/// weights and shapes mostly pass through. Null for any other.
TensorPtr computeNatively(const Call& call, DataType element, const Sizes& sizes);

}  // namespace graft
