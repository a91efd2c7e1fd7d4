#include "core/refute/validity.h"

#include "core/base/algorithm.h"
#include "core/ops/call.h"
#include "core/ops/defaults.h"
#include "core/ops/runtime_schemas.h"
#include "core/ops/traits.h"

namespace graft::refute {
namespace {

/// Whether an input is there, and may have another shape than one of these.
bool mayDiffer(const Call& call, size_t slot, const std::vector<Shape>& allowed) {
  const std::optional<Shape>& shape = call.type(slot).shape;
  return shape && !contains(allowed, *shape);
}

/// ONNX Runtime leaves such an output's last elements unwritten.
bool padsPastStride(const Call& call) {
  const Sizes extra = call.integers("output_padding").value_or(Sizes());
  const Sizes strides = call.integers("strides").value_or(Sizes(extra.size(), 1));
  return !extra.empty() && !std::ranges::equal(extra, strides, std::less());
}

/// A head is rotated in pairs, and each cache has a column for each pair.
bool rotatesMisfits(const Call& call, const Shape& data) {
  const int64_t rotated = call.integer("rotary_embedding_dim").value_or(0);
  const int64_t heads = data.size() == 3 ? call.integer("num_heads").value_or(0) : 1;
  const Dim width = rotated > 0                 ? Dim(rotated)
                    : data.empty() || heads < 1 ? Dim()
                                                : data.back().exactlyDividedBy(heads);
  return std::ranges::any_of(std::array{1, 2}, [&](size_t slot) {
    const std::optional<Shape>& cache = call.type(slot).shape;
    return cache && !cache->empty() && width.isKnown() && cache->back() * 2 != width;
  });
}

bool hasBadWindow(const Call& call, const Shape& data) {
  if (call.attribute("pads") && call.attribute("auto_pad") && call.text("auto_pad") != "NOTSET") return true;
  if (call.op.is("ConvTranspose") && padsPastStride(call)) return true;
  const auto kernel = call.integers("kernel_shape");
  const auto strides = call.integers("strides");
  const auto dilations = call.form->find("dilations") ? call.integers("dilations") : std::nullopt;
  const auto pads = call.integers("pads");
  if (!kernel || !strides || !pads) return false;
  const size_t rank = kernel->size();
  if (data.size() != rank + 2 || strides->size() != rank || pads->size() != 2 * rank) return true;
  for (size_t i = 0; i < rank && !call.op.is("ConvTranspose"); ++i) {
    const int64_t dilation = dilations && dilations->size() == rank ? (*dilations)[i] : 1;
    const Dim room = data[i + 2] + (*pads)[i] + (*pads)[i + rank] - ((*kernel)[i] - 1) * dilation;
    if (room.isKnown() && room.value() < 1) return true;
  }
  return false;
}

bool hasBadWeights(const Call& call, const Shape& data) {
  const std::optional<Shape>& weight = weightType(call).shape;
  if (!weight) return false;
  // ONNX Runtime never ends on a Conv without channels.
  if (weight->size() < 3 || weight->size() != data.size() || contains(*weight, Dim(0))) return true;
  const auto kernel = call.integers("kernel_shape");
  if (kernel && Shape(kernel->begin(), kernel->end()) != Shape(weight->begin() + 2, weight->end())) return true;
  const Dim channels = call.op.is("ConvTranspose") ? (*weight)[1] * call.integer("group").value_or(1) : (*weight)[0];
  return mayDiffer(call, call.op.is("QLinearConv") ? 8 : 2, {{channels}});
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

/// ONNX Runtime overlooks an empty input that does not fit, and the check makes any symbol 0.
bool joinsMisfits(const Call& call, const Shape& first) {
  const auto axis = call.integer("axis");
  for (size_t slot = 1; axis && slot < call.inputs.size(); ++slot) {
    const Shape shape = call.type(slot).shape.value_or(first);
    if (shape.size() != first.size()) return true;
    for (int64_t i = 0; i < std::ssize(shape); ++i) {
      if (i != *axis && shape[i] != first[i] && !shape[i].isAnonymous() && !first[i].isAnonymous()) return true;
    }
  }
  return false;
}

/// The least and the greatest element of an input, if it is a constant of integers.
std::optional<std::pair<int64_t, int64_t>> boundsOf(const Input& input) {
  if (!input.constant || !isInteger(input.constant->element()) || input.constant->count() == 0) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(input.constant->integers());
  return std::pair(least, most);
}

/// The caches of ONNX Runtime's RotaryEmbedding need a row for each position, and a column for each pair.
bool overrunsRotaryCache(const Call& call, const Shape& data) {
  const std::optional<Shape>& cache = call.type(2).shape;
  if (!cache) return false;
  if (cache->size() != 2 || data.size() < 3 || mayDiffer(call, 3, {*cache})) return true;
  const int64_t heads = call.integer("num_heads").value_or(0);
  if (heads > 0 && data.size() == 4 && data[1] != heads) return true;
  const int64_t rotated = call.integer("rotary_embedding_dim").value_or(0);
  const Dim width = rotated > 0 ? Dim(rotated) : data.size() == 4 ? data[3] : Dim();
  if (!width.isUnknown() && (*cache)[1] * 2 != width) return true;
  const auto positions = boundsOf(call.input(1));
  const Dim spareRows = (*cache)[0] - data[data.size() - 2];
  if (!positions) return spareRows.isKnown() && spareRows.value() < 0;
  // A single number is the position at which the sequence starts.
  const Dim reach = call.input(1).constant->count() == 1 ? data[data.size() - 2] : Dim(1);
  return positions->first < 0 || !((*cache)[0] - positions->second - reach).isNonNegative();
}

/// GroupQueryAttention's lengths count the past and the new tokens, less one.
bool hasBadLengths(const Call& call, const Shape& query) {
  const auto lengths = boundsOf(call.input(5));
  const auto total = boundsOf(call.input(6));
  if (!query.empty() && call.type(5).shape &&
      productOf(call.type(5).shape->begin(), call.type(5).shape->end()) != query[0])
    return true;
  if (!lengths || !total) return lengths || total;
  if (query.size() != 3 || lengths->first != lengths->second || lengths->first != total->first - 1) return true;
  const std::optional<Shape>& past = call.type(3).shape;
  if (call.input(3) && (!past || past->size() != 4)) return past.has_value();
  return query[1] + (past ? (*past)[2] : Dim(0)) != total->first;
}

/// Keys and values are not broadcast over the queries' batch, and ONNX Runtime does not look.
bool mixesBatches(const Call& call, const Shape& query) {
  return std::ranges::any_of(std::array{1, 2}, [&](size_t slot) {
    const std::optional<Shape>& shape = call.type(slot).shape;
    return shape && !shape->empty() && !query.empty() && shape->front() != query[0];
  });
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
  if (op.isOneOf({"Conv", "ConvTranspose", "QLinearConv"})) return hasBadWeights(call, data);
  if (op.is("Concat")) return joinsMisfits(call, data);
  if (op.is("RotaryEmbedding")) return rotatesMisfits(call, data);
  if (op == Op("RotaryEmbedding", runtimeDomain)) return overrunsRotaryCache(call, data);
  if (op == Op("GroupQueryAttention", runtimeDomain)) return hasBadLengths(call, data);
  // Its last two inputs describe a buffer that the past shares with the present, which a plain run does not have.
  // And it writes to both presents or to neither.
  if (op == Op("MultiHeadAttention", runtimeDomain)) return call.input(8) || call.input(9) || call.outputCount == 2;
  if (op.is("Attention")) return mixesBatches(call, data);
  if (op.domain() == runtimeDomain && op.type().starts_with("Skip")) return call.type(1).rank() > std::ssize(data);
  // ONNX Runtime passes over a negative axis where it has `sizes`.
  if (const Attribute* axes = op.is("Resize") && call.input(3) ? call.attribute("axes") : nullptr)
    return std::ranges::any_of(integersOf(axes->content).value_or(Sizes()), [](int64_t axis) { return axis < 0; });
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
