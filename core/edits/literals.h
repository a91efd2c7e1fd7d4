#pragma once

#include "core/graph/tensor.h"

namespace graft {

/// The elements in "3", "true", "1, 2" or "[[1, 2], [3, 4]]", as a list of that type. Throws where one does not fit it.
TensorPtr parseElements(std::string_view text, DataType type);

}  // namespace graft
