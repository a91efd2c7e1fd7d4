#pragma once

#include "core/base/file.h"
#include "core/graph/tensor.h"

namespace graft {

/// Reads a NumPy `.npy` file of numbers or bools, in either byte order and either axis order.
TensorPtr loadNpy(const Path& path);
TensorPtr decodeNpy(std::string_view bytes);

}  // namespace graft
