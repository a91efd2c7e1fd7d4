// The opsets that are known to make a model slower in ONNX Runtime. docs/running.md has the figures.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// Whether this node would run more slowly if the model were converted to `opset`. Graft never advises that.
bool slowsDownAt(const Model& model, NodeId node, int opset);

/// A warning for a model that has been converted from `oldOpset`, or nothing.
std::optional<std::string> costOfConversion(const Model& model, int oldOpset);

}  // namespace graft
