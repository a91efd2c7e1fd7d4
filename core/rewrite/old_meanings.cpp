#include "core/rewrite/old_meanings.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"

namespace graft {
namespace {

Datum inputOf(const Call& call, size_t slot) {
  if (!call.input(slot)) fail("it has too few inputs");
  return ValueId{call.input(slot).handle};
}

/// Nothing where they are computed.
std::optional<std::vector<double>> scalesOf(const Call& resize) {
  const TensorPtr& scales = resize.input(1).constant;
  return scales && isPlain(scales->element()) ? std::optional(scales->numbers()) : std::nullopt;
}

Datum withShapeOf(Plan& plan, const Datum& rows, const Datum& like, int opset) {
  // Without `allowzero`, an empty axis would copy a size of the rows.
  return plan.plan({Op("Reshape"),
                    {},
                    {rows, plan.plan({Op("Shape"), {}, {like}})},
                    {{"allowzero", opset >= 14 ? Datum(int64_t{1}) : Datum(None{})}}});
}

/// It runs over its axis and all later ones together.
Datum oldSoftmax(Plan& plan, const Call& old, int opset) {
  const auto axis = old.integer("axis");
  if (!axis) fail("its axis comes from the function's caller");
  const Datum rows = plan.plan({Op("Flatten"), {}, {inputOf(old, 0)}, {{"axis", *axis}}});
  return withShapeOf(plan, plan.plan({old.op, {}, {rows}}), inputOf(old, 0), opset);
}

/// Without `spatial`, each element of a sample has statistics of its own.
Datum oldBatchNorm(Plan& plan, const Call& old, int opset) {
  const bool isFlat = old.type(0).rank() == 2;
  OperatorCall call{old.op, {}, {isFlat ? inputOf(old, 0) : plan.plan({Op("Flatten"), {}, {inputOf(old, 0)}})}};
  for (size_t slot = 1; slot < old.inputs.size(); ++slot) {
    const Datum own = inputOf(old, slot);
    call.inputs.push_back(old.type(slot).rank() == 1 ? own
                                                     : plan.plan({Op("Reshape"), {}, {own, makeList(Sizes{-1})}}));
  }
  if (const Attribute* epsilon = old.attribute("epsilon"))
    call.keywords.push_back({epsilon->name, std::make_shared<const Attribute>(*epsilon)});
  const Datum normal = plan.plan(std::move(call));
  return isFlat ? normal : withShapeOf(plan, normal, inputOf(old, 0), opset);
}

/// The nearest element is the one below along an axis that grows, and the one above along one that shrinks. The
/// specification is silent on that, but ONNX's tests and ONNX Runtime agree.
Datum oldResize(Plan& plan, const Call& old) {
  const std::optional<std::vector<double>> known = scalesOf(old);
  Datum result = inputOf(old, 0);
  for (const bool shrinks : {true, false}) {
    Datum scales;
    if (known) {
      const auto own = mapped(*known, [&](double scale) { return (scale < 1) == shrinks ? scale : 1; });
      if (std::ranges::count(own, 1) == std::ssize(own)) continue;
      scales = Tensor::ofNumbers(DataType::Float, {std::ssize(own)}, own);
    } else {
      scales = plan.plan({Op(shrinks ? "Min" : "Max"), {}, {inputOf(old, 1), 1.0}});
    }
    result = plan.plan({old.op,
                        {},
                        {result, None{}, scales},
                        {{"coordinate_transformation_mode", makeText("asymmetric")},
                         {"nearest_mode", makeText(shrinks ? "ceil" : "floor")}}});
  }
  return result;
}

}  // namespace

bool needsSpellingOut(const Call& old, int opset) {
  if (old.op.isOneOf({"Softmax", "LogSoftmax", "Hardmax"})) return opset >= 13 && !old.changedMeaning().empty();
  if (old.op.is("BatchNormalization"))
    return old.opset >= 7 && old.opset < 9 && opset >= 9 && old.outputCount == 1 && old.integer("spatial") == 0;
  if (!old.op.is("Resize") || old.opset > 10 || opset <= 10 || old.text("mode") != "nearest") return false;
  const std::optional<std::vector<double>> scales = scalesOf(old);
  return !scales || std::ranges::any_of(*scales, [](double scale) { return scale < 1; });
}

Datum spellOut(Plan& plan, const Call& old, int opset) {
  if (old.op.is("Resize")) return oldResize(plan, old);
  return old.op.is("BatchNormalization") ? oldBatchNorm(plan, old, opset) : oldSoftmax(plan, old, opset);
}

}  // namespace graft
