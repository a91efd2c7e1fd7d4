#pragma once

#include "core/graph/model.h"

namespace graft {

/// What is wrong with a model that opens, or is beyond Graft: much of what ONNX's checker objects to, and more than the
/// first fault. One sentence each.
std::vector<std::string> problemsOf(const Model& model);

}  // namespace graft
