#include "core/refute/validity.h"

#include "core/base/algorithm.h"
#include "core/ops/call.h"
#include "core/ops/traits.h"

namespace graft::refute {
namespace {

/// Whether an input is there, and may have another shape than one of these.
bool mayDiffer(const Call& call, size_t slot, const std::vector<Shape>& allowed) {
  const std::optional<Shape>& shape = call.type(slot).shape;
  return shape && !contains(allowed, *shape);
}

bool hasBadWindow(const Call& call, const Shape& data) {
  const auto kernel = call.integers("kernel_shape");
  const auto strides = call.integers("strides");
  const auto dilations = call.form->find("dilations") ? call.integers("dilations") : std::nullopt;
  const auto pads = call.integers("pads");
  if (!kernel || !strides || !pads) return false;
  const size_t rank = kernel->size();
  if (data.size() != rank + 2 || strides->size() != rank || pads->size() != 2 * rank) return true;
  const auto extra = call.op.is("ConvTranspose") ? call.integers("output_padding") : std::nullopt;
  for (size_t i = 0; i < rank; ++i) {
    const int64_t dilation = dilations && dilations->size() == rank ? (*dilations)[i] : 1;
    const Dim room = data[i + 2] + (*pads)[i] + (*pads)[i + rank] - ((*kernel)[i] - 1) * dilation;
    if (extra ? extra->size() != rank || (*extra)[i] >= (*strides)[i] : room.isKnown() && room.value() < 1) return true;
  }
  return false;
}

bool hasBadWeights(const Call& call, const Shape& data) {
  const std::optional<Shape>& weight = call.type(1).shape;
  if (!weight) return false;
  if (weight->size() < 3 || weight->size() != data.size()) return true;
  const auto kernel = call.integers("kernel_shape");
  if (kernel && Shape(kernel->begin(), kernel->end()) != Shape(weight->begin() + 2, weight->end())) return true;
  const Dim channels = call.op.is("Conv") ? (*weight)[0] : (*weight)[1] * call.integer("group").value_or(1);
  return mayDiffer(call, 2, {{channels}});
}

/// ONNX Runtime copies from outside the tensor where it would have to go round more than once.
bool wrapsTooFar(const Call& call, const Shape& data) {
  const auto pads = call.integers("pads");
  const auto axes = call.integers("axes");
  if (!oneOf(call.text("mode"), {"wrap", "reflect"}) || !pads || !axes || pads->size() != 2 * axes->size())
    return false;
  for (size_t i = 0; i < axes->size(); ++i) {
    const int64_t axis = (*axes)[i];
    if (axis < 0 || axis >= std::ssize(data)) return true;
    const auto [least, most] = std::minmax((*pads)[i], (*pads)[i + axes->size()]);
    const int64_t size = data[axis].isKnown() ? data[axis].value() : 1;
    if (most > 0 && most > size + std::min<int64_t>(least, 0) - (call.text("mode") == "reflect" ? 1 : 0)) return true;
  }
  return false;
}

bool repeatsAnAxis(const Call& call) {
  const Operand* operand = call.form->find("axes");
  if (!operand || !call.isGiven(*operand)) return false;
  Sizes axes = call.integers("axes").value_or(Sizes());
  const size_t count = axes.size();
  sortUnique(axes);
  return axes.size() != count;
}

}  // namespace

bool breaksContract(const Model& model, NodeId node) {
  const Call call(model, node);
  if (!call.form || !call.type(0).shape) return false;
  const Shape& data = *call.type(0).shape;
  const Op op = call.op;
  if (repeatsAnAxis(call) || (slidesWindow(op) && hasBadWindow(call, data))) return true;
  if (op.isOneOf({"Conv", "ConvTranspose"})) return hasBadWeights(call, data);
  if (op.is("Clip")) return mayDiffer(call, 1, {{}}) || mayDiffer(call, 2, {{}});
  if (op.is("Pad")) return mayDiffer(call, 2, {{}, {1}}) || wrapsTooFar(call, data);
  if (op.isOneOf({"BatchNormalization", "InstanceNormalization"})) {
    for (size_t slot = 1; slot < call.inputs.size(); ++slot) {
      if (data.size() < 2 || mayDiffer(call, slot, {{data[1]}})) return true;
    }
  }
  return false;
}

}  // namespace graft::refute
