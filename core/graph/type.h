#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/graph/data_type.h"
#include "core/graph/dim.h"

namespace graft {

/// What is known of a value's type. Any part may be missing.
struct Type {
  DataType element = DataType::Unknown;
  std::optional<Shape> shape;
  /// For a sequence, map, optional or sparse tensor: the encoded TypeProto. The members above are then empty.
  std::shared_ptr<const std::string> composite;

  std::optional<int64_t> rank() const { return shape ? std::optional(std::ssize(*shape)) : std::nullopt; }
  /// The size in bytes of a tensor of this type, if it is known.
  std::optional<int64_t> byteSize() const;
};

/// "1×3×N", "scalar", or nothing where the rank is unknown.
std::string shapeText(const std::optional<Shape>& shape);
/// A size's text with long names shortened, for where there is little room.
std::string briefSizeText(std::string text);
std::string briefShapeText(const std::optional<Shape>& shape);
std::string briefTypeText(const Type& type);
/// "float 1×3×N".
std::string typeText(const Type& type);

constexpr int64_t mostTrackedElements = 64;
inline bool tracksElements(DataType type) {
  return type == DataType::Int64 || type == DataType::Int32 || type == DataType::Bool;
}

/// What inference knows of a value.
struct Facts {
  Type type;
  /// The elements of a scalar or short list that is constant, or computed from shapes.
  std::shared_ptr<const std::vector<Dim>> elements;
  /// The same for other small computed values: floats, and tables such as of pads. For inference alone, which reads
  /// them through ops/contents.h.
  std::shared_ptr<const std::vector<Dim>> contents;
};

}  // namespace graft
