#include "core/ops/contents.h"

#include <bit>
#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/graph/read_set.h"

namespace graft {

std::optional<Sizes> trackedSizesOf(const Type& type) {
  if (!type.shape || !(tracksElements(type.element) || (isFloat(type.element) && isPlain(type.element))))
    return std::nullopt;
  const auto isSmall = [](Dim size) {
    return size.isKnown() && size.value() >= 0 && size.value() <= mostTrackedElements;
  };
  if (!std::ranges::all_of(*type.shape, isSmall)) return std::nullopt;
  Sizes sizes = mapped(*type.shape, &Dim::value);
  return elementCount(sizes).value_or(INT64_MAX) <= mostTrackedElements ? std::optional(std::move(sizes))
                                                                        : std::nullopt;
}

std::optional<Contents> contentsOf(const Input& input) {
  if (!input) return std::nullopt;
  if (const auto& known = input.facts->elements ? input.facts->elements : input.facts->contents) return *known;
  const Tensor* tensor = input.constant.get();
  if (!tensor || isWeight(*tensor) || !tensor->hasData()) return std::nullopt;
  const DataType type = tensor->element();
  if (!isPlain(type) || type == DataType::UInt64) return std::nullopt;
  if (isFloat(type)) return mapped(tensor->numbers(), [&](double number) { return floatElement(type, number); });
  return mapped(tensor->integers(), [](int64_t number) { return Dim(number); });
}

void setContents(Facts& facts, Contents contents) {
  GRAFT_ASSERT(productOf(facts.type.shape->begin(), facts.type.shape->end()) == std::ssize(contents));
  if (tracksElements(facts.type.element) && facts.type.rank() <= 1) {
    facts.elements = std::make_shared<Contents>(std::move(contents));
  } else if (!std::ranges::all_of(contents, &Dim::isUnknown)) {
    facts.contents = std::make_shared<Contents>(std::move(contents));
  }
}

Dim floatElement(DataType type, double number) {
  const double rounded = roundedTo(type, number);
  return std::isfinite(rounded) ? Dim(std::bit_cast<int64_t>(rounded)) : Dim();
}

double numberOf(DataType type, Dim element) {
  return isFloat(type) ? std::bit_cast<double>(element.value()) : static_cast<double>(element.value());
}

TensorPtr knownTensorOf(const Input& input) {
  if (!input || input.constant || !(input.facts->elements || input.facts->contents)) return input.constant;
  const DataType type = input.facts->type.element;
  const Contents contents = *contentsOf(input);
  const auto numbers = knownSizes(contents);
  const auto sizes = trackedSizesOf(input.facts->type);
  if (!numbers || !sizes || elementCount(*sizes) != std::ssize(contents)) return nullptr;
  if (!isFloat(type)) return Tensor::ofIntegers(type, *sizes, *numbers);
  return Tensor::ofNumbers(type, *sizes, mapped(contents, [&](Dim element) { return numberOf(type, element); }));
}

}  // namespace graft
