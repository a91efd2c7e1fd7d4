#pragma once

#include "core/graph/model.h"

namespace graft {

/// What is wrong with a model that opens, or is beyond Graft: much of what ONNX's checker objects to, and more than the
/// first fault. One sentence each.
std::vector<std::string> problemsOf(const Model& model);

/// Why a node's operands do not suit it, if Graft can tell that they do not.
std::optional<std::string> problemAt(const Model& model, NodeId node);

}  // namespace graft
