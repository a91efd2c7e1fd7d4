#include "core/graph/type.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {

std::optional<int64_t> Type::byteSize() const {
  if (!shape || bitsOf(element) == 0 || !std::ranges::all_of(*shape, &Dim::isKnown)) return std::nullopt;
  const Dim bits = productOf(shape->begin(), shape->end()) * bitsOf(element) + 7;
  return bits.isKnown() ? bits.value() / 8 : INT64_MAX;
}

std::string shapeText(const std::optional<Shape>& shape) {
  if (!shape) return {};
  return shape->empty() ? "scalar" : join(mapped(*shape, &Dim::text), "×");
}

std::string typeText(const Type& type) {
  if (type.composite) return "not a plain tensor";
  if (type.element == DataType::Unknown && !type.shape) return "unknown type";
  return nameOf(type.element) + " " + (type.shape ? shapeText(type.shape) : "of unknown rank");
}

}  // namespace graft
