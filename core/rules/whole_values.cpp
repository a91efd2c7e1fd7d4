// Inference tracks integers only, since a float holds a size exactly only up to 2^24.
#include "core/rules/whole_values.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/graph/read_set.h"

namespace graft {
namespace {

using Elements = std::optional<std::vector<Dim>>;

class WholeArithmetic {
 public:
  explicit WholeArithmetic(const Model& model) : model_(model) {}

  Elements of(ValueId id) {
    if (!id || --stepsLeft_ < 0) return std::nullopt;
    const Value& value = model_[id];
    const Type& type = value.facts.type;
    using enum DataType;
    if (!contains(std::array{Int32, Int64, Float, Double}, type.element) || type.rank().value_or(2) > 1)
      return std::nullopt;
    if (value.constant) return ofConstant(*value.constant);
    if (!value.producer) return std::nullopt;
    ReadSet::noteNode(value.producer);
    // Inference gives what it cannot tell no symbol, so anything else is exact.
    const auto& tracked = value.facts.elements;
    if (tracked && std::ranges::none_of(*tracked, &Dim::isUnknown)) return *tracked;

    const Node& node = model_[value.producer];
    if (node.op.isOneOf({"Cast", "Floor", "Ceil", "Round", "Identity", "Unsqueeze", "Squeeze", "Reshape"}))
      return of(node.input(0));
    if (node.op.is("Mul")) return product(of(node.input(0)), of(node.input(1)));
    return node.op.is("Concat") ? joined(node.inputs) : std::nullopt;
  }

 private:
  static Elements ofConstant(const Tensor& tensor) {
    if (tensor.count() > mostTrackedElements || !tensor.hasData()) return std::nullopt;
    if (isWeight(tensor)) ReadSet::noteWeights();
    std::vector<Dim> elements;
    for (const double number : tensor.numbers()) {
      if (number != std::floor(number) || std::abs(number) > 0x1p24) return std::nullopt;
      elements.emplace_back(static_cast<int64_t>(number));
    }
    return elements;
  }

  static Elements product(Elements a, Elements b) {
    if (!a || !b) return std::nullopt;
    if (a->size() == 1) std::swap(a, b);
    if (b->size() != 1 && b->size() != a->size()) return std::nullopt;
    for (size_t i = 0; i < a->size(); ++i) (*a)[i] = (*a)[i] * (*b)[i % b->size()];
    return a;
  }

  Elements joined(const std::vector<ValueId>& inputs) {
    std::vector<Dim> all;
    for (const ValueId input : inputs) {
      const Elements part = of(input);
      if (!part) return std::nullopt;
      append(all, *part);
    }
    return all;
  }

  const Model& model_;
  int stepsLeft_ = 200;
};

}  // namespace

Datum wholeValues(const Context& context, const Datum& value) {
  const auto* id = value.get<ValueId>();
  const Elements elements = id ? WholeArithmetic(context.model).of(*id) : std::nullopt;
  if (elements && std::ranges::none_of(*elements, &Dim::isUnknown)) return makeList(*elements);
  return unproven(context.describe(value) + " is not known to be made of sizes and whole numbers");
}

}  // namespace graft
