#include "core/verify/value_range.h"

#include <array>
#include <cmath>

#include "core/base/algorithm.h"
#include "core/ops/call.h"

namespace graft {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

ValueRange spanning(std::span<const double> ends, bool isWhole) {
  if (ends.empty() || std::ranges::any_of(ends, [](double end) { return std::isnan(end); }))
    return {.isWhole = isWhole};
  return {std::ranges::min(ends), std::ranges::max(ends), isWhole};
}

ValueRange ofType(DataType type) {
  if (type == DataType::Bool) return {0, 1, true};
  if (!isInteger(type)) return {};
  const bool isUnsigned = nameOf(type).starts_with('u');
  const double count = std::ldexp(1, bitsOf(type));
  return isUnsigned ? ValueRange{0, count - 1, true} : ValueRange{-count / 2, count / 2 - 1, true};
}

ValueRange ofConstant(const Tensor& tensor) {
  constexpr int64_t mostRead = 1 << 16;
  if (!isPlain(tensor.element()) || tensor.count() > mostRead) return {};
  const std::vector<double> numbers = tensor.numbers();
  return spanning(numbers, std::ranges::all_of(numbers, [](double x) { return x == std::floor(x); }));
}

class Ranges {
 public:
  explicit Ranges(const Model& model) : model_(model) {}

  bool metUnknown() const { return metUnknown_; }

  ValueRange of(ValueId id) {
    if (!id) return {};
    const Value& value = model_[id];
    const ValueRange whole = ofType(value.facts.type.element);
    const bool isFollowed =
        value.producer && (value.slot == 0 || model_[value.producer].op.is("Split")) && --stepsLeft_ > 0;
    metUnknown_ |= value.producer && !value.constant && !isFollowed;
    const ValueRange found = value.constant ? ofConstant(*value.constant)
                             : isFollowed   ? of(model_[value.producer])
                                            : ValueRange();
    // What does not fit a type of whole numbers wraps around.
    if (found.low < whole.low || found.high > whole.high) return whole;
    return {found.low, found.high, found.isWhole || whole.isWhole};
  }

 private:
  ValueRange of(const Node& node) {
    constexpr double largestSize = 1 << 20;
    const Op op = node.op;
    if (op.isOneOf({"Sigmoid", "HardSigmoid", "Softmax", "Hardmax"})) return {0, 1};
    if (op.isOneOf({"Tanh", "Erf", "Sin", "Cos", "Softsign", "Sign", "LpNormalization"})) return {-1, 1, op.is("Sign")};
    if (op.isOneOf({"Shape", "Size", "ArgMax", "ArgMin", "NonZero"})) return {0, largestSize, true};
    if (op.is("LogSoftmax")) return {-infinity, 0};
    if (op.isOneOf({"Softplus", "ReduceL1", "ReduceL2", "ReduceSumSquare"}) || isSquare(node)) return {0, infinity};
    if (op.isOneOf({"Add", "Sub", "Mul", "Div", "Max", "Min"}) && node.inputs.size() == 2)
      return ofPair(op, of(node.inputs[0]), of(node.inputs[1]));
    if (op.is("Sum")) return ofSum(node);
    if (op.is("Mean")) {
      const ValueRange all = ofAny(node.inputs);
      return {all.low, all.high};
    }
    if (op.isOneOf({"Where", "Concat", "Max", "Min"}))
      return ofAny(std::span(node.inputs).subspan(op.is("Where") && !node.inputs.empty() ? 1 : 0));
    if (op.isOneOf({"MatMul", "Einsum"}) && node.inputs.size() == 2) return ofProducts(node);
    if (op.isOneOf({"LeakyRelu", "Elu", "Gelu", "HardSwish", "Swish", "Mish"})) return ofActivation(node);
    if (op.is("Pad")) return ofPad(node);
    return op.is("Clip") ? ofClip(node) : ofUnary(op, node.input(0));
  }

  /// Weights were fitted to inputs of some size, which nothing states. Two factors that may be anything give anything.
  ValueRange ofProducts(const Node& node) {
    const ValueRange a = of(node.inputs[0]);
    const ValueRange b = of(node.inputs[1]);
    metUnknown_ |= !a.isOpen() || !b.isOpen() || isLearned(node.inputs[0]) || isLearned(node.inputs[1]);
    return {.low = a.low >= 0 && b.low >= 0 ? 0 : -infinity};
  }

  bool isLearned(ValueId id) const {
    constexpr int mostSteps = 4;
    for (int step = 0; id && step < mostSteps; ++step) {
      if (model_[id].constant || model_[id].initializer) return true;
      id = model_[id].producer ? model_[model_[id].producer].input(0) : ValueId();
    }
    return false;
  }

  /// None of them makes a positive number larger, or a negative one positive.
  ValueRange ofActivation(const Node& node) {
    const ValueRange x = of(node.input(0));
    const Attribute* alpha = node.attribute("alpha");
    const double slope = alpha && alpha->get<float>() ? *alpha->get<float>() : node.op.is("LeakyRelu") ? 0.01 : 1;
    if (slope <= 0) return {};
    const double lowest = node.op.is("LeakyRelu") ? x.low * slope
                          : node.op.is("Elu")     ? -slope
                          : node.op.is("Swish")   ? -0.28 / slope
                          : node.op.is("Gelu")    ? -0.17
                          : node.op.is("Mish")    ? -0.31
                                                  : -0.375;
    return {x.low >= 0 ? 0 : lowest, std::max(x.high, 0.0)};
  }

  ValueRange ofPad(const Node& node) {
    const Attribute* given = node.attribute("value");
    const double fill = given && given->get<float>() ? *given->get<float>() : 0;
    const ValueRange a = of(node.input(0));
    const ValueRange b = node.input(2) ? of(node.input(2)) : ValueRange{fill, fill, fill == std::floor(fill)};
    return {std::min(a.low, b.low), std::max(a.high, b.high), a.isWhole && b.isWhole};
  }

  bool isSquare(const Node& node) {
    if (node.op.is("Mul")) return node.input(0) == node.input(1);
    const ValueRange power = node.op.is("Pow") ? of(node.input(1)) : ValueRange();
    return power.low == 2 && power.high == 2;
  }

  static ValueRange ofPair(Op op, ValueRange a, ValueRange b) {
    if (op.is("Div") && b.low <= 0 && b.high >= 0) return {};
    if (op.is("Add")) return spanning(std::array{a.low + b.low, a.high + b.high}, a.isWhole && b.isWhole);
    if (op.is("Sub")) return spanning(std::array{a.low - b.high, a.high - b.low}, a.isWhole && b.isWhole);
    std::vector<double> ends;
    for (const double x : {a.low, a.high}) {
      for (const double y : {b.low, b.high}) {
        ends.push_back(op.is("Mul")   ? (x == 0 || y == 0 ? 0 : x * y)
                       : op.is("Div") ? x / y
                       : op.is("Max") ? std::max(x, y)
                                      : std::min(x, y));
      }
    }
    return spanning(ends, a.isWhole && b.isWhole && !op.is("Div"));
  }

  ValueRange ofSum(const Node& node) {
    ValueRange sum{0, 0, true};
    for (const ValueId id : node.inputs) sum = ofPair(Op("Add"), sum, of(id));
    return sum;
  }

  ValueRange ofAny(std::span<const ValueId> values) {
    ValueRange all{infinity, -infinity, true};
    for (const ValueId id : values) {
      const ValueRange one = of(id);
      all = {std::min(all.low, one.low), std::max(all.high, one.high), all.isWhole && one.isWhole};
    }
    return values.empty() ? ValueRange() : all;
  }

  ValueRange ofClip(const Node& node) {
    ValueRange range = of(node.input(0));
    for (const auto& [slot, name, op] : {std::tuple(1, "min", Op("Max")), {2, "max", Op("Min")}}) {
      const Attribute* given = node.attribute(name);
      if (const float* bound = given ? given->get<float>() : nullptr) range = ofPair(op, range, {*bound, *bound});
      if (node.input(slot)) range = ofPair(op, range, of(node.input(slot)));
    }
    return range;
  }

  ValueRange ofUnary(Op op, ValueId input) {
    const bool selects =
        op.isOneOf({"Identity",  "Cast",      "CastLike", "Reshape",      "Flatten",        "Squeeze",
                    "Unsqueeze", "Transpose", "Slice",    "Gather",       "GatherElements", "GatherND",
                    "Expand",    "Tile",      "Split",    "Compress",     "MaxPool",        "GlobalMaxPool",
                    "ReduceMax", "ReduceMin", "TopK",     "DepthToSpace", "SpaceToDepth"});
    const bool averages = op.isOneOf({"ReduceMean", "GlobalAveragePool"});
    const bool rounds = op.isOneOf({"Floor", "Ceil", "Round"});
    if (!selects && !averages && !rounds && !op.isOneOf({"Relu", "Abs", "Neg", "Exp", "Sqrt", "ReduceSum", "CumSum"})) {
      metUnknown_ = true;
      return {};
    }
    const ValueRange x = of(input);
    if (selects || averages) return {x.low, x.high, x.isWhole && selects};
    if (rounds) return {std::floor(x.low), std::ceil(x.high), true};
    if (op.is("Relu")) return {std::max(x.low, 0.0), std::max(x.high, 0.0), x.isWhole};
    if (op.is("Abs")) return {std::max({x.low, -x.high, 0.0}), std::max(-x.low, x.high), x.isWhole};
    if (op.is("Neg")) return {-x.high, -x.low, x.isWhole};
    if (op.is("Exp")) return {std::exp(x.low), std::exp(x.high)};
    if (op.is("Sqrt")) return {std::sqrt(std::max(x.low, 0.0)), std::sqrt(std::max(x.high, 0.0))};
    return {x.low >= 0 ? 0 : -infinity, x.high <= 0 ? 0 : infinity, x.isWhole};
  }

  const Model& model_;
  int stepsLeft_ = 200;
  bool metUnknown_ = false;
};

}  // namespace

bool ValueRange::isOpen() const { return low == -infinity && high == infinity && !isWhole; }

ValueRange rangeOf(const Model& model, ValueId value) {
  Ranges ranges(model);
  ValueRange range = ranges.of(value);
  range.isGuess = ranges.metUnknown();
  return range;
}

}  // namespace graft
