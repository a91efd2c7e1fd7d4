#include "core/ops/defaults.h"

#include <numeric>

#include "core/base/algorithm.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

Reading given(Attribute::Content content) {
  return {.source = Reading::Source::Default, .content = std::move(content)};
}

Reading unproven(std::string why) { return {.source = Reading::Source::Unproven, .why = std::move(why)}; }

Reading unknownRank() { return unproven("its default depends on a rank that is not known"); }

Sizes upTo(int64_t count) {
  Sizes axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::optional<int64_t> spatialRank(const Call& call) {
  for (const auto rank : {call.type(0).rank(), weightType(call).rank()}) {
    if (rank && *rank >= 2) return *rank - 2;
  }
  const Attribute* kernel = call.attribute("kernel_shape");
  const auto sizes = kernel ? integersOf(kernel->content) : std::nullopt;
  return sizes ? std::optional(std::ssize(*sizes)) : std::nullopt;
}

Reading windowDefault(const Call& call, std::string_view name) {
  if (name == "kernel_shape") {
    const std::optional<Shape>& weight = weightType(call).shape;
    if (call.op.type().ends_with("Pool")) return {};
    const auto sizes = weight && weight->size() >= 2 ? knownSizes({weight->begin() + 2, weight->end()}) : std::nullopt;
    return sizes ? given(*sizes) : unproven("the weight's shape is not known");
  }
  if (!oneOf(name, {"strides", "dilations", "pads", "output_padding"})) return {};
  const auto rank = spatialRank(call);
  if (!rank) return unknownRank();
  return given(Sizes(name == "pads" ? 2 * *rank : *rank, oneOf(name, {"strides", "dilations"}) ? 1 : 0));
}

Reading sliceDefault(const Call& call, std::string_view name) {
  std::optional<int64_t> count;
  if (const auto starts = call.dims("starts")) count = std::ssize(*starts);
  const std::optional<Shape>& shape = call.type(1).shape;
  if (!count && shape && shape->size() == 1 && shape->front().isKnown()) count = shape->front().value();
  if (!count || *count > mostTrackedElements) return unproven("the number of sliced axes is not known");
  return given(name == "steps" ? Sizes(*count, 1) : upTo(*count));
}

Reading squeezeDefault(const Call& call) {
  const std::optional<Shape>& shape = call.type(0).shape;
  if (!shape || !knownSizes(*shape)) return unproven("it is not known which axes have size 1");
  Sizes axes = upTo(std::ssize(*shape));
  std::erase_if(axes, [&](int64_t axis) { return (*shape)[axis] != 1; });
  return given(axes);
}

Reading splitDefault(const Call& call, std::string_view name) {
  const auto parts = static_cast<int64_t>(call.outputCount);
  if (name == "num_outputs") return given(parts);
  const auto axis = call.integer("axis");
  const std::optional<Shape>& shape = call.type(0).shape;
  if (parts == 0 || !axis || !shape || *axis < 0 || *axis >= std::ssize(*shape) || !(*shape)[*axis].isKnown())
    return {};
  const int64_t total = (*shape)[*axis].value();
  Sizes sizes(parts, total / parts + (total % parts == 0 ? 0 : 1));
  sizes.back() = total - sizes[0] * (parts - 1);
  return given(sizes);
}

}  // namespace

const Type& weightType(const Call& call) { return call.type(call.op.is("QLinearConv") ? 3 : 1); }

Reading documentedDefault(const Call& call, const Operand& operand) {
  if (operand.spec && operand.spec->fallback.index() != 0) return given(operand.spec->fallback);
  const Op op = call.op;
  const std::string& name = operand.name;
  if (operand.position == 0 || (operand.parameter && !operand.parameter->optional)) return {};
  if (slidesWindow(op)) return windowDefault(call, name);
  if (op.is("Slice")) return sliceDefault(call, name);
  if (op.is("Squeeze")) return squeezeDefault(call);
  if (op.is("Split")) return splitDefault(call, name);

  const auto rank = call.type(0).rank();
  if (op.is("Transpose")) {
    if (!rank) return unknownRank();
    Sizes perm = upTo(*rank);
    std::ranges::reverse(perm);
    return given(perm);
  }
  if (name == "axes" && (isReduction(op) || op.isOneOf({"Pad", "Resize"}))) {
    if (isReduction(op)) {
      const auto noop = call.integer("noop_with_empty_axes");
      if (!noop) return unproven("its default depends on noop_with_empty_axes, which is not known");
      if (*noop != 0) return given(Sizes());
    }
    return rank ? given(upTo(*rank)) : unknownRank();
  }
  if (op.is("Shape")) return rank ? given(*rank) : unknownRank();
  if (op.is("Pad")) return given(0.0F);
  if (op.is("Dropout") && name == "ratio") return given(0.5F);
  if ((op.is("Dropout") && name == "training_mode") || op.is("Trilu")) return given(int64_t{0});
  if (op.is("DFT") && name == "axis") return given(int64_t{-2});
  return {};
}

std::optional<Reading> automaticPads(const Call& call) {
  if (call.attribute("output_shape")) return unproven("output_shape decides the padding");
  if (!call.attribute("auto_pad")) return std::nullopt;
  const std::string mode = call.text("auto_pad");
  if (mode == "NOTSET") return std::nullopt;
  if (mode == "VALID") return windowDefault(call, "pads");

  Reading undecided = unproven("auto_pad decides the padding, from a size that is not known");
  const auto kernel = call.integers("kernel_shape");
  const auto strides = call.integers("strides");
  const auto dilations = call.integers("dilations");
  if (!oneOf(mode, {"SAME_UPPER", "SAME_LOWER"}) || call.op.is("ConvTranspose") || !kernel || !strides || !dilations ||
      strides->size() != kernel->size() || dilations->size() != kernel->size()) {
    return undecided;
  }
  const size_t rank = kernel->size();
  const std::optional<Shape>& shape = call.type(0).shape;
  Sizes pads(2 * rank);
  for (size_t i = 0; i < rank; ++i) {
    const int64_t stride = (*strides)[i];
    const Dim size = shape && shape->size() == rank + 2 ? (*shape)[i + 2] : Dim();
    const Dim reach = (Dim((*kernel)[i]) - 1) * (*dilations)[i] + 1;
    if (stride < 1 || !reach.isKnown() || reach.value() < 1 || (stride != 1 && reach != 1 && !size.isKnown()))
      return undecided;
    const int64_t remainder = size.isKnown() ? size.value() % stride : 0;
    const int64_t needed = reach.value() - (remainder == 0 ? stride : remainder);
    // ONNX Runtime leaves a pool's dilation out, and crops the front where less than no padding is needed.
    const bool isDilatedPool = call.op.type().ends_with("Pool") && reach != (*kernel)[i];
    if (isDilatedPool || needed < -1 || (stride > 2 && !size.isKnown()))
      return unproven("runtimes disagree on the padding that this auto_pad gives");
    const int64_t total = std::max<int64_t>(needed, 0);
    pads[i] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
    pads[i + rank] = total - pads[i];
  }
  return given(pads);
}

}  // namespace graft
