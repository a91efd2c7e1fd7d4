// Walks the parts of a model that Graft only carries through, led by the descriptors of onnx.proto.
#pragma once

#include "core/io/wire.h"

namespace google::protobuf {
class Descriptor;
}

namespace graft {

using MessageType = google::protobuf::Descriptor;

/// Visits each TensorProto in an encoded ModelProto.
void forEachTensor(wire::Reader& reader, const std::function<void(wire::Range)>& visit);

/// The texts at any depth in one field of a `parent`, apart from the data of tensors.
std::vector<std::string> textsIn(wire::Reader& reader, const wire::Field& field, const MessageType& parent);

/// One field of a `parent`, with each TensorProto in it replaced by what `replace` encodes.
std::string withTensorsReplaced(wire::Reader& reader, const wire::Field& field, const MessageType& parent,
                                const std::function<std::string(wire::Range)>& replace);

}  // namespace graft
