#include "core/verify/input_hints.h"

#include "core/base/algorithm.h"
#include "core/ops/call.h"

namespace graft {
namespace {

void addGroupedAttentionHints(InputHints& hints, const Call& call, size_t slot) {
  constexpr size_t pastKey = 3;
  constexpr size_t lastPositions = 5;
  constexpr size_t totalLength = 6;
  const auto sizeOf = [&](size_t input, size_t axis) {
    const std::optional<Shape>& shape = call.type(input).shape;
    return !call.input(input) ? Dim(0) : shape && axis < shape->size() ? (*shape)[axis] : Dim();
  };
  const Dim total = sizeOf(0, 1) + sizeOf(pastKey, 2);
  if (slot == lastPositions || slot == totalLength) hints.length = slot == totalLength ? total : total - 1;
  hints.isRotaryCache = slot == totalLength + 1 || slot == totalLength + 2;
}

std::optional<int64_t> rowsOfRotaryCache(const Call& call) {
  // It is a cache in ONNX's operator and in the runtime's own.
  const std::optional<Shape>& shape = call.type(2).shape;
  return shape && shape->size() == 2 && (*shape)[0].isKnown() ? std::optional((*shape)[0].value()) : std::nullopt;
}

}  // namespace

void addHints(InputHints& hints, const Model& model, ValueId start) {
  constexpr size_t mostFollowed = 32;
  std::vector<ValueId> aliases{start};
  for (size_t i = 0; i < aliases.size() && i < mostFollowed; ++i) {
    for (const Use& use : model[aliases[i]].uses) {
      const Node& user = model[use.node];
      if (use.slot == 0 &&
          user.op.isOneOf({"Cast", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Slice", "Expand"}) &&
          !user.outputs.empty() && user.outputs[0]) {
        addOnce(aliases, user.outputs[0]);
      } else if (use.slot == 1 && user.op.isOneOf({"Div", "Mod"})) {
        hints.divides = true;
      } else if (user.op.type() == "RotaryEmbedding") {
        hints.indexesTokens = isInteger(model[start].facts.type.element);
        if (const auto rows = rowsOfRotaryCache(Call(model, use.node)); rows && hints.indexesTokens)
          hints.indexLimit = std::min(hints.indexLimit.value_or(INT64_MAX), *rows);
        hints.isRotaryCache = !hints.indexesTokens && use.slot > 0 && model[aliases[i]].facts.type.rank() == 2;
      } else if (user.op.type() == "GroupQueryAttention") {
        addGroupedAttentionHints(hints, Call(model, use.node), use.slot);
      } else if (use.slot == 1 && user.op.isOneOf({"Gather", "GatherElements"})) {
        const Call call(model, use.node);
        const auto axis = call.form ? call.integer("axis") : std::nullopt;
        const std::optional<Shape>& table = call.type(0).shape;
        if (!axis || !table || *axis < 0 || *axis >= std::ssize(*table)) continue;
        const Dim size = (*table)[*axis];
        if (size.isKnown()) hints.indexLimit = std::min(hints.indexLimit.value_or(INT64_MAX), size.value());
        if (size.isSymbolic()) hints.indexedSize = size;
      } else if (user.op.isOneOf({"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"}) &&
                 user.inputs.size() == 2 && user.inputs[1 - use.slot]) {
        const TensorPtr& other = model[user.inputs[1 - use.slot]].constant;
        if (other && other->count() == 1 && isPlain(other->element())) hints.comparedWith.push_back(other->number(0));
        hints.isOrderedAbove = user.op.is("Equal") || user.op.isOneOf({"Greater", "LessOrEqual"}) == (use.slot == 0);
      }
    }
  }
  sortUnique(hints.comparedWith);
}

}  // namespace graft
