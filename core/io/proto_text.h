// Protobuf's own two text formats.
#pragma once

#include <string>

namespace graft {

/// The encoded ModelProto that `text` describes.
std::string encodeTextProto(const std::string& text);
std::string encodeJsonProto(const std::string& text);

}  // namespace graft
