#pragma once

#include "core/graph/tensor.h"

namespace graft {

/// "3", "true" or "1, 2" as a list of that type, or "[[1, 2], [3, 4]]" in its own shape. Throws where an element does
/// not fit the type.
TensorPtr parseElements(std::string_view text, DataType type);
/// One text, which may stand in double quotes.
std::string parseText(std::string_view text);

}  // namespace graft
