// What operators make of tensors without elements.
#pragma once

#include "core/graph/size_kind.h"
#include "core/ops/call.h"

namespace graft {

/// The kind of those sizes of a call's outputs that inference cannot tell.
SizeKind kindOfUnknownSizes(const Call& call);

/// The position of the -1 in a Reshape's target, if it is known to have one.
std::optional<size_t> openAxisOf(const Call& reshape);

/// The sizes that must not be 0: those beside the -1 of a Reshape, whose result has the shape `result`, and those on
/// which ONNX Runtime's kernel fails or crashes. One is unknown where the rank is.
Shape sizesThatMustBePositive(const Call& call, const std::optional<Shape>& result);

/// Those of them that are above 0 wherever the call runs. A computed 0 in a Reshape's target may copy another size.
Shape sizesProvenPositive(const Call& call, const std::optional<Shape>& result);

}  // namespace graft
