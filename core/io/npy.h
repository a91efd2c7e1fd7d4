#pragma once

#include "core/graph/tensor.h"

namespace graft {

/// Reads a NumPy `.npy` file of numbers or bools, in either byte order and either axis order.
TensorPtr decodeNpy(std::string_view bytes);
/// Strings become bytes of one length. Throws for an element type that NumPy lacks.
std::string encodeNpy(const Tensor& tensor);

}  // namespace graft
