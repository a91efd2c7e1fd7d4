#pragma once

#include <string>
#include <vector>

#include "core/graph/op.h"

namespace graft {

/// "Add, Clip, Mul, Div → HardSwish", "Identity removed", "Cast added". A long list gives counts: "12 Mul, 8 Add, …".
std::string replacementText(const std::vector<Op>& before, const std::vector<Op>& after);

}  // namespace graft
