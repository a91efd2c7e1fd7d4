#pragma once

#include "core/graph/model.h"

namespace graft::refute {

/// Whether a node breaks a demand of the specification that neither shape inference nor ONNX Runtime checks. Its
/// results are then whatever the kernel happens to read, and say nothing about a rule.
bool breaksContract(const Model& model, NodeId node);

}  // namespace graft::refute
