// The sizes on which ONNX's inference, the specification and ONNX Runtime disagree. No rewrite may rest on one, so they
// are unknown. tests/core/inference_property_test.cpp looks for more.
#include <cmath>
#include <map>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/ops/composite.h"
#include "core/ops/infer.h"
#include "core/ops/scales.h"
#include "core/ops/traits.h"
#include "core/ops/windows.h"

namespace graft {
namespace {

void forgetFrom(Shape& shape, size_t first) {
  for (Dim& size : shape | std::views::drop(first)) size = {};
}

bool isAll(const std::optional<Sizes>& numbers, int64_t wanted) {
  return numbers && std::ranges::count(*numbers, wanted) == std::ssize(*numbers);
}

/// The runtime leaves the dilation out of SAME padding, rounds up under VALID too, and never counts a window that
/// starts past the input.
void checkWindow(const Call& call, Shape& shape) {
  const std::string padding = call.text("auto_pad");
  const bool isSame = padding.starts_with("SAME");
  const bool roundsUp = call.integer("ceil_mode").value_or(0) != 0;
  if (isSame && !roundsUp && isAll(call.integers("dilations"), 1)) return;
  const auto axes = windowAxes(call);
  if (!axes || axes->size() + 2 != shape.size()) {
    forgetFrom(shape, 2);
    return;
  }
  for (size_t i = 0; i < axes->size(); ++i) {
    const WindowAxis& axis = (*axes)[i];
    const bool lastIsDisputed =
        (call.opset < 22 && axis.mayStartInPadding()) || (padding != "NOTSET" && axis.mayOverhang());
    if ((axis.size.isKnown() && !axis.travel().isNonNegative()) || (roundsUp && lastIsDisputed)) shape[i + 2] = {};
  }
}

/// The specification makes SAME give `size * stride`. Inference adds `output_padding`, and the runtime never pads by
/// less than nothing.
void checkTransposedWindow(const Call& call, Shape& shape) {
  if (const Attribute* given = call.attribute("output_shape")) {
    if (integersOf(given->content).value_or(Sizes()).size() + 2 != shape.size()) forgetFrom(shape, 2);
    return;
  }
  if (!call.text("auto_pad").starts_with("SAME")) return;
  const std::optional<Shape>& source = call.type(0).shape;
  const Sizes strides = call.integers("strides").value_or(Sizes());
  const Sizes kernel = call.integers("kernel_shape").value_or(Sizes());
  const Sizes dilations = call.integers("dilations").value_or(Sizes());
  const auto fits = [&](const Sizes& list) { return list.size() + 2 == shape.size(); };
  if (!source || source->size() != shape.size() || !fits(strides) || !fits(kernel) || !fits(dilations)) {
    forgetFrom(shape, 2);
    return;
  }
  for (size_t i = 0; i < strides.size(); ++i) {
    const Dim overlap = (Dim(kernel[i]) - 1) * dilations[i] + 1 - strides[i];
    if (shape[i + 2] != (*source)[i + 2] * strides[i] || !overlap.isNonNegative()) shape[i + 2] = {};
  }
}

/// The runtime multiplies in float, and inference in double. Only the specification counts the region of interest.
void checkResize(const Call& call, Shape& shape) {
  const std::optional<Shape>& source = call.type(0).shape;
  const auto scales = scalesOf(call);
  const bool keepsRatio = call.isGiven("sizes") && call.text("keep_aspect_ratio_policy") != "stretch";
  if (!keepsRatio && (!scales || scales->empty())) return;
  const auto listed = call.integers("axes");
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const size_t position = listed ? std::ranges::find(*listed, static_cast<int64_t>(axis)) - listed->begin() : axis;
    if (source && listed && position == listed->size()) continue;
    if (keepsRatio || !source || source->size() != shape.size() || position >= scales->size() ||
        call.text("coordinate_transformation_mode") == "tf_crop_and_resize") {
      shape[axis] = {};
    } else if ((*source)[axis].isKnown() && shape[axis].isKnown()) {
      const auto size = static_cast<double>((*source)[axis].value());
      const auto found = static_cast<double>(shape[axis].value());
      const double exact = size * (*scales)[position];
      if (std::floor(exact) != found || std::floor(roundedTo(DataType::Float, exact)) != found) shape[axis] = {};
    }
  }
}

/// The runtime divides in double, and inference in the operands' type.
void checkRange(const Call& call, Shape& shape) {
  const auto isNumber = [](const Input& input) {
    return input.constant && input.constant->count() == 1 && isPlain(input.constant->element());
  };
  if (shape.size() != 1 || !shape[0].isKnown() || !std::ranges::all_of(call.inputs, isNumber)) return;
  const auto at = [&](size_t slot) { return call.inputs[slot].constant->number(0); };
  if (std::max(std::ceil((at(1) - at(0)) / at(2)), 0.0) != static_cast<double>(shape[0].value())) shape[0] = {};
}

/// The runtime broadcasts the axes of one label, and inference takes the first of them.
void checkEinsum(const Call& call, Shape& shape) {
  std::string equation = call.text("equation");
  std::erase(equation, ' ');
  // The axes of a `...` are labelled by negative numbers, from the last one on.
  std::map<int64_t, Shape> labelled;
  size_t slot = 0;
  for (const auto part : std::views::split(std::string_view(equation).substr(0, equation.find("->")), ',')) {
    const std::string_view term(part.begin(), part.end());
    const Shape sizes = call.type(slot++).shape.value_or(Shape());
    const auto letters = std::ranges::count_if(term, [](char c) { return c != '.'; });
    Sizes labels;
    for (size_t i = 0; i < term.size(); ++i) {
      if (term[i] != '.') labels.push_back(static_cast<unsigned char>(term[i]));
      for (int64_t label = letters - std::ssize(sizes); i == term.find('.') && label < 0; ++label)
        labels.push_back(label);
    }
    for (size_t i = 0; i < labels.size(); ++i) labelled[labels[i]].push_back(i < sizes.size() ? sizes[i] : Dim());
  }
  for (const Shape& sizes : labelled | std::views::values) {
    if (std::ranges::count(sizes, sizes[0]) == std::ssize(sizes)) continue;
    for (Dim& size : shape) {
      if (contains(sizes, size) && (!size.isKnown() || size == 1)) size = {};
    }
  }
}

/// Inference takes a symbolic size for 0 where it computes with one, and may give the scores no keys at all.
void checkAttention(const Call& call, std::vector<Facts>& outputs) {
  const auto isNumber = [&](size_t slot, ptrdiff_t fromEnd) {
    const std::optional<Shape>& shape = call.type(slot).shape;
    return !call.input(slot) || (shape && std::ssize(*shape) >= fromEnd && shape->end()[-fromEnd].isKnown());
  };
  const auto forgetUnless = [&](bool holds, size_t index, ptrdiff_t fromEnd) {
    if (holds || index >= outputs.size() || outputs[index].type.rank() < fromEnd) return;
    if (Dim& size = outputs[index].type.shape->end()[-fromEnd]; size.isKnown()) size = {};
  };
  const bool hasLength = isNumber(1, 2) && isNumber(4, 2);
  forgetUnless(isNumber(2, 1), 0, 1);
  for (const size_t cache : {1, 2}) {
    forgetUnless(hasLength, cache, 2);
    forgetUnless(isNumber(cache, 1), cache, 1);
  }
  forgetUnless(false, 3, 1);
}

void checkShape(const Call& call, Shape& shape) {
  const Op op = call.op;
  if (op.is("ConvTranspose")) {
    checkTransposedWindow(call, shape);
  } else if (slidesWindow(op)) {
    checkWindow(call, shape);
  } else if (op.isOneOf({"Resize", "Upsample"})) {
    checkResize(call, shape);
  } else if (op.is("Range")) {
    checkRange(call, shape);
  } else if (op.is("Einsum")) {
    checkEinsum(call, shape);
  } else if (op.is("STFT") && !call.attribute("onesided") && shape.size() > 2) {
    shape[2] = {};  // Inference takes the default for 0, and it is 1.
  } else if (op.is("NonZero") && call.type(0).rank() == 0) {
    forgetFrom(shape, 0);  // The runtime takes a scalar for a list.
  }
}

}  // namespace

void forgetDisputedSizes(const Call& call, std::vector<Facts>& outputs) {
  for (Facts& output : outputs) {
    if (output.type.shape) checkShape(call, *output.type.shape);
  }
  if (call.op.is("Attention")) checkAttention(call, outputs);
  // The specification ignores `keepdims` beside a `split`, and the runtime does not.
  if (call.op.is("SplitToSequence") && call.input(1) && call.integer("keepdims") != 1)
    outputs[0].type.composite = withoutShapes(outputs[0].type.composite);
}

}  // namespace graft
