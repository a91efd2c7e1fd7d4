// Tells what a file is by its content.
#pragma once

#include "core/base/file.h"

namespace graft {

enum class FileKind : uint8_t {
  Unknown,
  Placeholder,
  Model,
  ModelData,
  Recipe,
  Report,
  Rules,
  Png,
  Svg,
  InputData,
  Foreign
};

/// "a recipe".
std::string_view nameOf(FileKind kind);
/// What a name such as `m.onnx` promises. Unknown where it could be several kinds, or any.
FileKind kindByExtension(const Path& path);

struct FileType {
  enum class Encoding : uint8_t { Binary, OnnxText, TextProto, Json };

  /// A Placeholder is empty, or a Git LFS pointer.
  FileKind kind = FileKind::Unknown;
  /// "a GGUF file", where more can be said than the kind's name; and how to get a model instead.
  std::string_view name, advice;
  /// Of a model.
  Encoding encoding = Encoding::Binary;
  /// It starts as a binary model does, but does not go on as one.
  bool isDamaged = false;

  std::string_view text() const { return name.empty() ? nameOf(kind) : name; }
};

FileType typeOf(const std::shared_ptr<const InputFile>& file);
/// Unknown for what cannot be read.
FileType typeOfFile(const Path& path);

}  // namespace graft
