// Graft's tensors and attributes as libonnx's messages, for the files that wrap libonnx.
#pragma once

#include <onnx/onnx_pb.h>

#include "core/graph/attribute.h"

namespace graft {

void convert(const Tensor& tensor, onnx::TensorProto& proto);
/// Without its bodies.
onnx::AttributeProto convert(const Attribute& attribute);

}  // namespace graft
