#include "core/ops/permutation.h"

#include <numeric>

#include "core/base/algorithm.h"
#include "core/graph/size_kind.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

bool areDistinctAxes(Sizes axes, int64_t rank) {
  const size_t count = axes.size();
  sortUnique(axes);
  return axes.size() == count && (axes.empty() || (axes.front() >= 0 && axes.back() < rank));
}

/// Each element of its output depends only on that of its first input, and on single numbers.
bool isUnaryElementwise(Op op) {
  if (op.domain() == "com.microsoft") return oneOf(op.type(), {"Gelu", "QuickGelu"});
  if (op.isOneOf({"BitwiseNot", "Cast", "Identity", "IsInf", "IsNaN", "Shrink", "ThresholdedRelu"})) return true;
  return op.isOneOf({"Abs",        "Acos",        "Acosh",     "Asin",      "Asinh",   "Atan", "Atanh",    "Ceil",
                     "Celu",       "Clip",        "Cos",       "Cosh",      "Elu",     "Erf",  "Exp",      "Floor",
                     "Gelu",       "HardSigmoid", "HardSwish", "LeakyRelu", "Log",     "Mish", "Neg",      "Not",
                     "Reciprocal", "Relu",        "Round",     "Selu",      "Sigmoid", "Sign", "Softplus", "Softsign",
                     "Sin",        "Sinh",        "Sqrt",      "Swish",     "Tan",     "Tanh"});
}

/// Fills in an AxisUse. Each method says whether the call can be permuted.
class AxisReader {
 public:
  AxisReader(const Call& call, AxisUse& use) : call_(call), use_(use) {}

  bool read() {
    const Op op = call_.op;
    if (isBroadcasting(op) || op.is("PRelu")) return broadcasts();
    if (!call_.type(0).shape) return false;
    use_.rank = *call_.type(0).rank();
    if (isUnaryElementwise(op)) return true;
    if (op.is("TopK")) return names("axis") && hasNoOtherEmptyAxis();
    if (op.isOneOf({"Split", "CumSum", "LpNormalization"})) return names("axis");
    if (op.isOneOf({"Softmax", "LogSoftmax", "Hardmax"})) return softmax();
    if (op.is("Concat")) return joins(call_.inputs.size());
    if (op.is("GatherElements")) return joins(2);
    if (op.is("Gather")) return call_.type(1).rank().value_or(2) <= 1 && names("axis", call_.type(1).rank() == 0);
    if (op.isOneOf({"ArgMax", "ArgMin"})) return reduces("axis");
    if (isReduction(op)) return reduces("axes");
    if (op.is("Slice")) return names("axes");
    if (op.is("Squeeze")) return names("axes", true);
    if (op.is("Unsqueeze")) return unsqueezes();
    if (op.is("Pad")) return call_.isGiven("axes") ? names("axes") : lists("pads");
    if (op.is("Tile")) return lists("repeats");
    if (op.is("Expand")) return call_.type(1).shape == Shape{use_.rank} && lists("shape");
    if (op.is("Resize")) return resizes();
    if (op.isOneOf({"QuantizeLinear", "DequantizeLinear"})) return quantizes();
    if (op.isOneOf({"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"}))
      return normalizesLastAxes();
    if (op.is("Shape")) use_.dropped = axesBetween(0, use_.rank);
    return op.is("Shape") && call_.integer("start") >= 0 && call_.integer("end") >= call_.integer("start");
  }

 private:
  /// ONNX Runtime's TopK divides by the sizes before its axis, and any other may come to stand there.
  bool hasNoOtherEmptyAxis() const {
    Shape others = *call_.type(0).shape;
    others.erase(others.begin() + use_.named[0]);
    return std::ranges::all_of(others, [](Dim size) { return isPositive(size); });
  }

  bool broadcasts() {
    use_.dataInputs = call_.inputs.size();
    for (size_t slot = 0; slot < use_.dataInputs; ++slot) {
      if (!call_.type(slot).shape) return false;
      use_.rank = std::max(use_.rank, *call_.type(slot).rank());
    }
    return call_.opset >= (call_.op.isOneOf({"Min", "Max", "Sum", "Mean"}) ? 8 : 7);
  }

  bool names(std::string_view operand, bool drops = false) {
    use_.naming = operand;
    use_.named = call_.integers(operand).value_or(Sizes());
    if (drops) use_.dropped = use_.named;
    return !use_.named.empty() && areDistinctAxes(use_.named, use_.rank);
  }

  bool lists(std::string_view input) {
    use_.listing = input;
    const Operand& operand = *call_.form->find(input);
    const Shape length{input == "pads" ? 2 * use_.rank : use_.rank};
    if (operand.slot >= 0) return call_.type(operand.slot).shape == length;
    return Shape{std::ssize(call_.integers(input).value_or(Sizes()))} == length;
  }

  bool joins(size_t inputs) {
    use_.dataInputs = inputs;
    for (size_t slot = 0; slot < inputs; ++slot) {
      if (call_.type(slot).rank() != use_.rank) return false;
    }
    return names("axis");
  }

  bool softmax() {
    if (!names("axis") || !call_.changedMeaning().empty()) return false;
    // Before opset 13 it runs over its axis and all later ones.
    if (call_.opset < 13) use_.pinned = axesBetween(use_.named[0], use_.rank);
    return true;
  }

  bool reduces(std::string_view operand) {
    const auto keeps = call_.integer("keepdims");
    return keeps && names(operand, keeps == 0);
  }

  bool unsqueezes() {
    use_.naming = "axes";
    use_.added = call_.integers("axes").value_or(Sizes());
    return !use_.added.empty() && areDistinctAxes(use_.added, use_.rank + std::ssize(use_.added));
  }

  bool resizes() {
    const bool hasSizes = call_.isGiven("sizes");
    if (call_.text("coordinate_transformation_mode") == "tf_crop_and_resize" || call_.integer("antialias") != 0 ||
        call_.text("keep_aspect_ratio_policy") != "stretch" ||
        !(call_.isGiven("axes") ? names("axes") : lists(hasSizes ? "sizes" : "scales"))) {
      return false;
    }
    if (call_.text("mode") == "nearest") return true;
    // Runtimes interpolate only behind the batch and the channels, and round integers by the layout.
    const Sizes axes = use_.named.empty() ? axesBetween(0, use_.rank) : use_.named;
    const auto sizes = hasSizes ? call_.dims("sizes") : std::nullopt;
    const TensorPtr scales = hasSizes ? nullptr : call_.input(call_.form->find("scales")->slot).constant;
    for (size_t i = 0; i < axes.size(); ++i) {
      const bool stays = (sizes && i < sizes->size() && (*sizes)[i] == (*call_.type(0).shape)[axes[i]]) ||
                         (scales && scales->element() == DataType::Float && scales->count() == std::ssize(axes) &&
                          scales->number(static_cast<int64_t>(i)) == 1);
      if (!stays) use_.spatial.push_back(axes[i]);
    }
    return isFloat(call_.type(0).element);
  }

  bool quantizes() {
    const std::optional<Shape>& scale = call_.type(1).shape;
    if (!scale || scale->size() > 1 || call_.integer("block_size") != 0) return false;
    // Transpose takes narrower types only in some opsets, and runtimes in fewer.
    const DataType stored = call_.type(call_.op.is("QuantizeLinear") ? 2 : 0).element;
    if (stored != DataType::Int8 && stored != DataType::UInt8) return false;
    return scale->empty() || scale->front() == 1 || names("axis");
  }

  bool normalizesLastAxes() {
    const int64_t axis = call_.integer("axis").value_or(-1);
    use_.pinned = axesBetween(axis, use_.rank);
    const auto fits = [&](size_t slot) {
      return !call_.input(slot) || call_.type(slot).rank().value_or(INT64_MAX) <= use_.rank - axis;
    };
    return axis >= 0 && fits(1) && fits(2);
  }

  const Call& call_;
  AxisUse& use_;
};

}  // namespace

Sizes axesBetween(int64_t first, int64_t end) {
  Sizes axes(std::max<int64_t>(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

bool isIdentity(const Sizes& perm) { return std::ranges::is_sorted(perm); }

Sizes inverseOf(const Sizes& perm) {
  Sizes inverse(perm.size());
  for (int64_t i = 0; i < std::ssize(perm); ++i) inverse[perm[i]] = i;
  return inverse;
}

Sizes composed(const Sizes& first, const Sizes& second) {
  return mapped(second, [&](int64_t axis) { return first[axis]; });
}

Sizes withoutAxes(const Sizes& perm, const Sizes& axes) {
  Sizes rest;
  for (int64_t i = 0; i < std::ssize(perm); ++i) {
    const auto isEarlier = [&](int64_t axis) { return perm[axis] < perm[i]; };
    if (!contains(axes, i)) rest.push_back(perm[i] - std::ranges::count_if(axes, isEarlier));
  }
  return rest;
}

Sizes withAxes(Sizes perm, const Sizes& axes) {
  for (const int64_t axis : axes) {
    const int64_t place = axis < std::ssize(perm) ? perm[axis] : std::ssize(perm);
    for (int64_t& other : perm) other += other >= place ? 1 : 0;
    perm.insert(perm.begin() + axis, place);
  }
  return perm;
}

std::optional<Sizes> permutationOf(const Call& call) {
  if (!call.op.is("Transpose") || !call.form || call.outputCount != 1) return std::nullopt;
  auto perm = call.integers("perm");
  if (!perm || call.type(0).rank() != std::ssize(*perm) || !areDistinctAxes(*perm, std::ssize(*perm)))
    return std::nullopt;
  return perm;
}

bool AxisUse::allows(const Sizes& perm) const {
  return std::ssize(perm) == rank && std::ranges::all_of(pinned, [&](int64_t axis) { return perm[axis] == axis; }) &&
         std::ranges::all_of(spatial, [&](int64_t axis) { return perm[axis] >= 2; });
}

std::optional<AxisUse> axisUseOf(const Call& call) {
  AxisUse use;
  if (!call.form || call.form->own->deprecated || call.inputs.empty() || call.hasReference() ||
      !AxisReader(call, use).read())
    return std::nullopt;
  return use;
}

}  // namespace graft
