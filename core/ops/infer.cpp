#include "core/ops/infer.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/ops/definition.h"
#include "core/ops/empty_tensors.h"
#include "core/ops/runtime_schemas.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

/// ONNX's inference functions take all this for granted, and some crash without it.
void checkAgainstSchema(const Call& call) {
  const Schema& schema = *call.form->own;
  const std::string& name = call.op.name();
  for (size_t slot = 0; slot < schema.inputs.size(); ++slot) {
    const Parameter& parameter = schema.inputs[slot];
    if (!call.input(slot) && !parameter.optional) fail("{} lacks its input {}", name, parameter.name);
  }
  if (call.inputs.size() > schema.inputs.size()) {
    if (!call.form->isVariadic()) fail("{} has too many inputs", name);
    if (!std::ranges::all_of(std::span(call.inputs).subspan(schema.inputs.size() - 1), &Input::facts))
      fail("{} has an empty input", name);
  }
  if (call.outputCount == 0 || (call.outputCount > schema.outputs.size() && !schema.outputs.back().variadic)) {
    fail("{} cannot have {} outputs", name, call.outputCount);
  }
  for (const AttributeSpec& spec : schema.attributes) {
    const Attribute* given = call.attribute(spec.name);
    if (!given && spec.required) fail("{} lacks its attribute {}", name, spec.name);
    if (given && given->type != spec.type) fail("{}'s {} has the wrong type", name, spec.name);
  }
}

/// ONNX Runtime adds operands to its operators without a new version, and they may change the shapes.
bool isNewerThanTable(const Call& call) {
  const Schema& schema = *call.form->own;
  return (call.inputs.size() > schema.inputs.size() && !call.form->isVariadic()) ||
         call.outputCount > schema.outputs.size() ||
         std::ranges::any_of(call.attributes, [&](const Attribute& item) { return !call.form->find(item.name); });
}

/// Whether it divides or shortens sizes, and yet keeps elements wherever kindOfUnknownSizes() says so.
bool derivesSizes(const Call& call) {
  if (call.op.is("Resize")) return !call.isGiven("sizes");
  return slidesWindow(call.op) ||
         call.op.isOneOf({"Reshape", "Slice", "Split", "Upsample", "SpaceToDepth", "DepthToSpace"});
}

/// All later code takes a size for a count. Invalid operands, such as a negative `group`, may give a negative one.
void noteSizes(const Call& call, Facts& facts) {
  if (!facts.type.shape) return;
  for (Dim& size : *facts.type.shape) {
    if (size.isKnown() && size.value() < 0) size = {};
    if (!size.isSymbolic()) continue;
    size = asSize(size, SizeKind::Count);
    if (derivesSizes(call) && !isLength(size)) size = asSize(size, kindOfUnknownSizes(call));
  }
}

bool hasBodies(const Schema& schema) {
  return std::ranges::any_of(schema.attributes, [](const auto& spec) { return spec.type == AttributeType::Graph; });
}

}  // namespace

Inferred infer(const Call& call) {
  Inferred result{std::vector<Facts>(call.outputCount)};
  if (!call.form || hasBodies(*call.form->own)) return result;
  if (isRuntimes(*call.form->own) && isNewerThanTable(call)) return result;
  const auto failure = failureOf([&] {
    checkAgainstSchema(call);
    if (call.op.definition()) {
      result.outputs = inferBody(call);
      result.outputs.resize(call.outputCount);
      return;
    }
    if (isRuntimes(*call.form->own)) {
      inferRuntimeOperator(call, result.outputs);
      return;
    }
    if (!inferSymbolically(call, result.outputs) && !call.hasReference()) inferWithOnnx(call, result.outputs);
    if (!call.hasReference()) completeSizes(call, result.outputs);
    inferContents(call, result.outputs);
  });
  if (failure) result = {std::vector<Facts>(call.outputCount), *failure};
  for (Facts& output : result.outputs) noteSizes(call, output);
  return result;
}

void nameUnknownSizes(Facts& facts, SizeKind kind) {
  if (!facts.type.shape) return;
  for (Dim& size : *facts.type.shape) {
    if (size.isUnknown()) size = freshSize(kind);
  }
}

void nameUnknownSizes(Facts& facts, const Call& call) {
  if (facts.type.shape && std::ranges::any_of(*facts.type.shape, &Dim::isUnknown))
    nameUnknownSizes(facts, kindOfUnknownSizes(call));
}

}  // namespace graft
