#pragma once

#include "core/graph/tensor.h"

namespace graft {

/// Reads a NumPy `.npy` file of numbers or bools, in either byte order and either axis order.
TensorPtr decodeNpy(std::string_view bytes);

}  // namespace graft
