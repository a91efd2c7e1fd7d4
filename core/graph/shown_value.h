// A value's type as users see it: what inference knows, filled up with what the file only declares.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// Stands before a size that the file declares and inference cannot confirm. No rewrite rests on such a size.
constexpr std::string_view declaredMark = "~";

struct ShownValue {
  explicit ShownValue(const Value& value);

  std::string name;
  /// What inference knows.
  Type type;
  /// The declared shape, if it tells something more and contradicts nothing. Where inference knows the size, or the
  /// file does not, it is unknown.
  std::optional<Shape> declared;

  /// "1×~64×(h+1)/2", or nothing where the rank is unknown.
  std::string shapeText() const;
  std::string briefShapeText() const;
  /// "float 1×~64".
  std::string typeText() const;
  std::string briefTypeText() const;
};

/// The inputs and initializers of the main graph, and then what its nodes make.
std::vector<ShownValue> shownValuesOf(const Model& model);

}  // namespace graft
