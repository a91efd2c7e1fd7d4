// By definition, a normalisation that takes away the mean gives the same whatever is added to its input. ONNX Runtime's
// kernels do not: they find the variance as E[x²] - E[x]², which cancels beside a large mean. Given input whose mean is
// already 0, they give what the definition does.
#pragma once

#include "core/io/model_writer.h"

namespace graft {

/// Whether centring() changes this node.
bool canBeCentred(const Model& model, NodeId node);

/// Takes the mean away before each such normalisation.
Instrument centring(const Model& model);

}  // namespace graft
