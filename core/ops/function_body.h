// The function bodies with which ONNX's schemas define operators in terms of others.
#pragma once

#include "core/ops/call.h"

namespace graft {

bool hasFunctionBody(Op op);

/// The body for a valid call in the newest form, whose inputs' types are known, as an encoded ModelProto. It has all
/// the operator's inputs, and those outputs that are `wanted`. Empty where ONNX has none for this call.
std::string encodedFunctionBody(const Call& newest, const std::vector<bool>& wanted);

}  // namespace graft
