#include "core/graph/attribute.h"

#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "core/base/algorithm.h"

namespace graft {

Attribute Attribute::of(std::string name, Content content) {
  using enum AttributeType;
  static constexpr std::array byIndex{Undefined, Float, Int, String, Tensor, Graph, Floats, Ints, Strings, Graphs};
  const AttributeType type = byIndex[content.index()];
  return {std::move(name), type, std::move(content)};
}

std::vector<GraphId> Attribute::graphs() const {
  if (const auto* graph = get<GraphId>()) return {*graph};
  if (const auto* list = get<std::vector<GraphId>>()) return *list;
  return {};
}

bool Attribute::sameValueAs(const Attribute& other) const {
  if (reference != other.reference) return false;
  if (get<std::monostate>()) return other.get<std::monostate>() && extra == other.extra;
  // 0 and -0 are equal, but do not give equal results.
  if (get<float>() && other.get<float>() && std::signbit(*get<float>()) != std::signbit(*other.get<float>()))
    return false;
  const auto* ours = get<TensorPtr>();
  const auto* theirs = other.get<TensorPtr>();
  return ours && theirs ? (*ours)->sameAs(**theirs) : content == other.content;
}

std::string Attribute::text() const {
  if (!reference.empty()) return "@" + reference;
  const auto list = [](const auto& items) {
    constexpr size_t mostShown = 16;
    const auto end = items.begin() + static_cast<ptrdiff_t>(std::min(items.size(), mostShown));
    return fmt::format("[{}{}]", fmt::join(items.begin(), end, ", "), items.size() > mostShown ? ", …" : "");
  };
  return std::visit(Overloaded{
                        [](std::monostate) -> std::string { return "(not shown)"; },
                        [](float value) { return fmt::to_string(value); },
                        [](int64_t value) { return std::to_string(value); },
                        [](const std::string& value) { return '"' + value + '"'; },
                        [](const TensorPtr& value) { return value->text(); },
                        [](GraphId) -> std::string { return "a graph"; },
                        [](const std::vector<GraphId>&) -> std::string { return "graphs"; },
                        [&](const auto& items) { return list(items); },
                    },
                    content);
}

TensorPtr constantOf(const Attribute& attribute) {
  return std::visit(
      Overloaded{
          [](const TensorPtr& value) { return value; },
          [](float value) { return Tensor::ofNumbers(DataType::Float, {}, std::vector<double>{value}); },
          [](int64_t value) { return Tensor::ofIntegers(DataType::Int64, {}, {&value, 1}); },
          [](const std::string& value) { return Tensor::ofStrings({}, {value}); },
          [](const std::vector<float>& items) {
            return Tensor::ofNumbers(DataType::Float, {std::ssize(items)},
                                     std::vector<double>(items.begin(), items.end()));
          },
          [](const std::vector<int64_t>& items) { return Tensor::ofIntegers(items); },
          [](const std::vector<std::string>& items) { return Tensor::ofStrings({std::ssize(items)}, items); },
          [](const auto&) { return TensorPtr(); },
      },
      attribute.content);
}

}  // namespace graft
