// The limits of kernels are those of ONNX Runtime 1.24 on the CPU.
#include "core/ops/empty_tensors.h"

#include "core/base/algorithm.h"
#include "core/ops/runtime_schemas.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

bool hasOnlyLengths(const Input& input) {
  if (!input || input.constant) return true;
  const std::optional<Shape>& shape = input.facts->type.shape;
  return shape && std::ranges::all_of(*shape, [](Dim size) { return isLength(size); });
}

/// Whether it takes the first element along each of its axes.
bool slicesFromTheFront(const Call& call) {
  const auto starts = call.integers("starts");
  const auto ends = call.dims("ends");
  const auto steps = call.integers("steps");
  return starts && ends && steps && std::ranges::count(*starts, 0) == std::ssize(*starts) &&
         std::ranges::all_of(*ends, [](Dim end) { return isLength(end); }) &&
         std::ranges::all_of(*steps, [](int64_t step) { return step > 0; });
}

/// Whether its outputs have elements wherever its inputs do.
bool keepsElements(const Call& call) {
  const Op op = call.op;
  if (op.is("Slice")) return slicesFromTheFront(call);
  if (op.is("Split")) return !call.isGiven("split");
  return isRuntimes(*call.form->own) || slidesWindow(op) || isBroadcasting(op) || isReduction(op) ||
         op.isOneOf({"Reshape", "Flatten", "Resize", "Upsample", "Pad", "DepthToSpace", "SpaceToDepth", "Concat",
                     "MatMul", "Einsum", "Attention", "STFT", "DFT"});
}

/// The sizes of an input from one axis on, which may be negative.
Shape sizesFrom(const Call& call, size_t slot, int64_t axis) {
  if (!call.input(slot)) return {};
  const std::optional<Shape>& shape = call.type(slot).shape;
  if (!shape) return Shape(1);
  const int64_t rank = std::ssize(*shape);
  return {shape->begin() + std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank), shape->end()};
}

Shape sizesOfInputs(const Call& call, std::initializer_list<size_t> slots) {
  Shape sizes;
  for (const size_t slot : slots) append(sizes, sizesFrom(call, slot, 0));
  return sizes;
}

/// The normalised sizes, for which the scale or bias in `slot` stands in where the data's rank is not known.
Shape widthOf(const Call& call, int64_t axis, size_t slot) {
  return call.type(0).shape ? sizesFrom(call, 0, axis) : sizesFrom(call, slot, 0);
}

Shape ofRuntimeOperator(const Call& call) {
  const std::string& type = call.op.type();
  if (oneOf(type, {"MultiHeadAttention", "GroupQueryAttention"})) return sizesOfInputs(call, {0, 1});
  if (oneOf(type, {"Attention", "QAttention", "GroupNorm"})) return sizesOfInputs(call, {0});
  if (type == "RotaryEmbedding") return sizesOfInputs(call, {1});
  if (oneOf(type, {"SkipLayerNormalization", "SkipSimplifiedLayerNormalization"})) return widthOf(call, -1, 2);
  if (oneOf(type, {"BiasGelu", "FastGelu"})) return sizesOfInputs(call, {1});
  if (type == "FusedMatMul" && (call.integer("transBatchA") != 0 || call.integer("transBatchB") != 0))
    return sizesOfInputs(call, {0, 1});
  if (type == "FusedMatMul") {
    Shape inner = sizesFrom(call, 0, call.integer("transA") == 0 ? -1 : -2);
    inner.resize(1);
    return inner;
  }
  return {};
}

}  // namespace

SizeKind kindOfUnknownSizes(const Call& call) {
  return call.form && keepsElements(call) && std::ranges::all_of(call.inputs, hasOnlyLengths) ? SizeKind::Length
                                                                                              : SizeKind::Count;
}

std::optional<size_t> openAxisOf(const Call& reshape) {
  const Shape target = reshape.dims("shape").value_or(Shape());
  const auto open = std::ranges::find(target, Dim(-1));
  return open == target.end() ? std::nullopt : std::optional<size_t>(open - target.begin());
}

Shape sizesThatMustBePositive(const Call& call, const std::optional<Shape>& result) {
  const Op op = call.op;
  if (!call.form) return {};
  if (op.is("Reshape")) {
    const auto open = openAxisOf(call);
    if (!open || !result || *open >= result->size()) return {};
    Shape others = *result;
    others.erase(others.begin() + static_cast<ptrdiff_t>(*open));
    return others;
  }
  if (op.isOneOf({"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"}))
    return widthOf(call, call.integer("axis").value_or(0), 1);
  if (op.is("TopK") && call.type(0).shape) {
    Shape before = *call.type(0).shape;
    before.resize(before.size() - sizesFrom(call, 0, call.integer("axis").value_or(0)).size());
    return before;
  }
  if (op.is("Attention")) return sizesOfInputs(call, {0, 1});
  if (op.isOneOf({"MaxPool", "AveragePool", "LpPool", "GlobalMaxPool", "GlobalAveragePool", "GlobalLpPool"}))
    return call.type(0).shape ? sizesFrom(call, 0, 1) : Shape();
  if (op.is("Split") && call.attribute("num_outputs") && call.type(0).shape) {
    Shape sizes = sizesFrom(call, 0, call.integer("axis").value_or(0));
    sizes.resize(1);
    return sizes;
  }
  return op.domain() == runtimeDomain ? ofRuntimeOperator(call) : Shape();
}

Shape sizesProvenPositive(const Call& call, const std::optional<Shape>& result) {
  Shape sizes = sizesThatMustBePositive(call, result);
  if (sizes.empty() || !call.op.is("Reshape") || call.integer("allowzero") == 1) return sizes;
  const Shape target = *call.dims("shape");
  const std::optional<Shape>& source = call.type(0).shape;
  for (size_t axis = 0; axis < target.size(); ++axis) {
    const bool copiesItself = source && (axis >= source->size() || (*source)[axis] == target[axis]);
    if (target[axis].isSymbolic() && !copiesItself) std::erase(sizes, target[axis]);
  }
  return sizes;
}

}  // namespace graft
