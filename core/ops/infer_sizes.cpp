// Sizes that ONNX's inference works out only from numbers, worked out from symbolic ones: of windows, of scaled and
// split axes, and of blocks. Like infer_disputed.cpp, it leaves open what the specification and ONNX Runtime dispute.
#include <cmath>

#include "core/base/algorithm.h"
#include "core/ops/infer.h"
#include "core/ops/scales.h"
#include "core/ops/slices.h"
#include "core/ops/traits.h"
#include "core/ops/windows.h"

namespace graft {
namespace {

void complete(Dim& size, Dim found) {
  if (size.isUnknown()) size = found;
}

/// The attribute's item for a spatial axis.
Dim itemOf(const Call& call, std::string_view name, size_t index) {
  const Sizes items = call.integers(name).value_or(Sizes());
  return index < items.size() ? Dim(items[index]) : Dim();
}

Dim roundedUpWindows(const Call& call, const WindowAxis& axis) {
  if (call.text("auto_pad") != "NOTSET" && axis.mayOverhang()) return {};
  const Dim all = (axis.travel() + axis.stride - 1).floorDividedBy(axis.stride) + 1;
  if (!axis.mayStartInPadding()) return all;
  if (call.opset < 22 || axis.back >= axis.reach) return {};
  return Dim::min(all, stepsWithin(axis.size + axis.front, axis.stride));
}

Dim windows(const Call& call, Dim size, size_t index) {
  const bool roundsUp = call.integer("ceil_mode").value_or(0) != 0;
  const Dim stride = itemOf(call, "strides", index);
  if (call.text("auto_pad").starts_with("SAME") && !roundsUp && itemOf(call, "dilations", index) == 1)
    return isPositive(stride) ? stepsWithin(size, stride) : Dim();
  const auto axes = windowAxes(call);
  if (!axes || index >= axes->size()) return {};
  const WindowAxis& axis = (*axes)[index];
  if (roundsUp) return roundedUpWindows(call, axis);
  // A Conv fails where its window does not fit, and a pool on an empty axis.
  const bool fits = !call.op.type().ends_with("Pool") || (axis.travel() - size + 1).isNonNegative();
  return fits ? axis.travel().floorDividedBy(axis.stride) + 1 : Dim::windowCount(axis.travel(), axis.stride);
}

Dim transposedWindows(const Call& call, Dim size, size_t index) {
  if (call.attribute("output_shape")) return {};
  const Dim stride = itemOf(call, "strides", index);
  const Dim extra = itemOf(call, "output_padding", index);
  const Dim reach = (itemOf(call, "kernel_shape", index) - 1) * itemOf(call, "dilations", index) + 1;
  if (call.text("auto_pad").starts_with("SAME"))
    return extra == 0 && (reach - stride).isNonNegative() ? size * stride : Dim();
  const size_t rank = call.type(0).shape->size() - 2;
  return (size - 1) * stride + extra + reach - itemOf(call, "pads", index) - itemOf(call, "pads", rank + index);
}

void completeWindows(const Call& call, const Shape& source, Shape& shape) {
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    if (!source[axis].isSymbolic()) continue;
    complete(shape[axis], (call.op.is("ConvTranspose") ? transposedWindows : windows)(call, source[axis], axis - 2));
  }
}

/// Only by a short binary fraction, which a runtime multiplies by exactly as long as the product is below 2^24.
Dim scaled(Dim size, double scale) {
  constexpr int64_t denominator = 64;
  constexpr double largestScale = 1024;
  const double numerator = scale * denominator;
  if (!size.isSymbolic() || !(scale > 0 && scale <= largestScale) || numerator != std::floor(numerator)) return {};
  return (size * static_cast<int64_t>(numerator)).floorDividedBy(denominator);
}

void completeResize(const Call& call, const Shape& source, Shape& shape) {
  const std::vector<double> scales = scalesOf(call).value_or(std::vector<double>());
  const Shape sizes = call.dims("sizes").value_or(Shape());
  const auto listed = call.integers("axes");
  const size_t count = listed ? listed->size() : shape.size();
  if (!listed && call.isGiven("axes")) return;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const size_t position = listed ? std::ranges::find(*listed, static_cast<int64_t>(axis)) - listed->begin() : axis;
    if (position == count) {
      complete(shape[axis], source[axis]);
    } else if (sizes.size() == count) {
      if (call.text("keep_aspect_ratio_policy") == "stretch") complete(shape[axis], sizes[position]);
    } else if (scales.size() == count && call.text("coordinate_transformation_mode") != "tf_crop_and_resize") {
      complete(shape[axis], scaled(source[axis], scales[position]));
    }
  }
}

void completeSplit(const Call& call, const Shape& source, std::vector<Facts>& outputs) {
  const auto axis = call.integer("axis");
  if (!axis || *axis < 0 || *axis >= std::ssize(source)) return;
  const int64_t count = std::ssize(outputs);
  Shape parts = call.dims("split").value_or(Shape());
  if (!call.isGiven("split") && !call.input(1)) {
    const Dim whole = source[*axis];
    // Without `num_outputs` the parts must come out even.
    const bool lastIsShort = call.attribute("num_outputs") != nullptr;
    parts = Shape(count, lastIsShort ? stepsWithin(whole, count) : whole.floorDividedBy(count));
    if (lastIsShort) parts.back() = whole - parts[0] * (count - 1);
  }
  parts.resize(count);
  for (size_t i = 0; i < outputs.size(); ++i) {
    std::optional<Shape>& shape = outputs[i].type.shape;
    if (!shape) (shape = source)->at(*axis) = {};
    if (shape->size() == source.size()) complete((*shape)[*axis], parts[i]);
  }
}

void completeBlocks(const Call& call, const Shape& source, Shape& shape) {
  const auto block = call.integer("blocksize");
  if (!block || shape.size() != 4) return;
  const bool spreads = call.op.is("DepthToSpace");
  const Dim area = Dim(*block) * *block;
  complete(shape[1], spreads ? source[1].floorDividedBy(area) : source[1] * area);
  for (const size_t axis : {2, 3})
    complete(shape[axis], spreads ? source[axis] * *block : source[axis].floorDividedBy(*block));
}

Dim soleElementOf(const Call& call, std::string_view name) {
  const Shape elements = call.dims(name).value_or(Shape());
  return elements.size() == 1 ? elements[0] : Dim();
}

void completeTopK(const Call& call, const Shape& source, std::vector<Facts>& outputs) {
  const auto axis = call.integer("axis");
  if (!axis || *axis < 0 || *axis >= std::ssize(source)) return;
  for (Facts& output : outputs) (output.type.shape = source)->at(*axis) = soleElementOf(call, "K");
}

/// The cache grows by the new keys, which stand at the last axis but one in both layouts.
void completeAttention(const Call& call, std::vector<Facts>& outputs) {
  const std::optional<Shape>& keys = call.type(1).shape;
  if (!keys || keys->size() < 3 || (call.input(4) && call.type(4).rank() != 4)) return;
  const Dim total = (call.input(4) ? (*call.type(4).shape)[2] : 0) + keys->end()[-2];
  for (size_t i = 1; i < outputs.size(); ++i) {
    if (outputs[i].type.rank() == 4) complete((*outputs[i].type.shape)[i == 3 ? 3 : 2], total);
  }
}

}  // namespace

void completeSizes(const Call& call, std::vector<Facts>& outputs) {
  const auto isComplete = [](const Facts& output) {
    return output.type.shape && std::ranges::none_of(*output.type.shape, &Dim::isUnknown);
  };
  if (!call.type(0).shape || std::ranges::all_of(outputs, isComplete)) return;
  const Op op = call.op;
  const Shape& source = *call.type(0).shape;
  if (op.is("Split")) completeSplit(call, source, outputs);
  if (op.is("TopK")) completeTopK(call, source, outputs);
  if (op.is("Attention")) completeAttention(call, outputs);
  for (Facts& output : outputs) {
    if (output.type.rank() != std::ssize(source)) continue;
    Shape& shape = *output.type.shape;
    if (slidesWindow(op)) completeWindows(call, source, shape);
    if (op.isOneOf({"Resize", "Upsample"})) completeResize(call, source, shape);
    if (op.isOneOf({"DepthToSpace", "SpaceToDepth"})) completeBlocks(call, source, shape);
  }
}

}  // namespace graft
