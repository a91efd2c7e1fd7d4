// Element types that do not fit together. ONNX Runtime refuses to load a model that has one such conflict.
#pragma once

#include "core/ops/call.h"

namespace graft {

// Each throws an Error that names the first conflict.

/// The inputs and outputs of a node against its operator and its bodies. Needs a form.
void checkElementTypes(const Model& model, NodeId id, const Call& call);
/// What the file declares of a value against what it is.
void checkDeclaredType(const Value& value);

}  // namespace graft
