#pragma once

#include "core/graph/model.h"

namespace graft {

/// These nodes as a model of their own, in ONNX text. What they read becomes an input, a large weight too, and what
/// they hand on an output. Of nodes in several graphs it takes those of the last. Throws where there is none.
std::string excerptText(const Model& model, std::vector<NodeId> nodes);

}  // namespace graft
