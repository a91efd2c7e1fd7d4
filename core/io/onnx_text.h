// ONNX text, through libonnx's parser and printer.
#pragma once

#include <string>

namespace graft {

/// The encoded ModelProto that `text` describes.
std::string encodeOnnxText(const std::string& text);

/// An encoded ModelProto as text. Throws where the text would not read back.
std::string printOnnxText(const std::string& encoded);

}  // namespace graft
