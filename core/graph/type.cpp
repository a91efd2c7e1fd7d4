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

std::string briefSizeText(std::string text) {
  constexpr size_t longest = 14;
  constexpr size_t longestFormula = 24;
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view signs = "+-*/(), ";
  const auto cut = [](const std::string& whole, size_t front, size_t back) {
    const auto startOfCharacter = [&](size_t at) {
      while (at > 0 && (static_cast<unsigned char>(whole[at]) & 0xC0U) == 0x80U) --at;
      return at;
    };
    return whole.substr(0, startOfCharacter(front)) + "…" + whole.substr(startOfCharacter(whole.size() - back));
  };
  if (text.size() <= longest) return text;
  std::string brief;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::max(std::min(text.find_first_of(signs, at), text.size()), at + 1);
    std::string word = text.substr(at, end - at);
    if (const size_t last = word.find_last_not_of(digits); word.size() > longest && last != std::string::npos) {
      // Exporters number the names that they make up, as in "p2o.DynamicDimension.0".
      word = last + 1 < word.size() ? "d" + word.substr(last + 1) : cut(word, 6, 5);
    }
    brief += word;
    at = end;
  }
  return characterCount(brief) > longestFormula ? cut(brief, 12, 8) : brief;
}

std::string briefShapeText(const std::optional<Shape>& shape) {
  if (!shape || shape->empty()) return shapeText(shape);
  return join(mapped(*shape, [](Dim size) { return briefSizeText(size.text()); }), "×");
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
