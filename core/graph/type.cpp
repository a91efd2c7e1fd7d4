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

std::string briefShapeText(const std::optional<Shape>& shape) {
  if (!shape || shape->empty()) return shapeText(shape);
  const auto brief = [](Dim size) {
    constexpr size_t longest = 14;
    std::string text = size.text();
    if (text.size() <= longest || size.isKnown()) return text;
    // Exporters number the names that they make up, as in "p2o.DynamicDimension.0".
    const size_t digits = text.size() - 1 - text.find_last_not_of("0123456789");
    if (digits > 0 && text.find_first_of("+-*(") == std::string::npos) return "d" + text.substr(text.size() - digits);
    return text.substr(0, 6) + "…" + text.substr(text.size() - 5);
  };
  return join(mapped(*shape, brief), "×");
}

std::string briefTypeText(const Type& type) {
  return type.shape ? nameOf(type.element) + " " + briefShapeText(type.shape) : typeText(type);
}

std::string typeText(const Type& type) {
  if (type.composite) return "not a plain tensor";
  if (type.element == DataType::Unknown && !type.shape) return "unknown type";
  return nameOf(type.element) + " " + (type.shape ? shapeText(type.shape) : "of unknown rank");
}

}  // namespace graft
