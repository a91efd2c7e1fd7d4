#include "core/ops/definition.h"

#include "core/base/assert.h"
#include "core/base/error.h"
#include "core/ops/infer_model.h"

namespace graft {
namespace {

constinit BodyEvaluator bodyEvaluator{};

}  // namespace

void evaluateBodiesWith(const BodyEvaluator& evaluator) noexcept { bodyEvaluator = evaluator; }

std::vector<Facts> inferBody(const Call& call) {
  GRAFT_ASSERT(call.op.definition() && bodyEvaluator.infer);
  return bodyEvaluator.infer(call);
}

std::vector<AddedNode> expandBody(const Call& call, const BodyPlace& place) {
  GRAFT_ASSERT(call.op.definition() && bodyEvaluator.expand);
  return bodyEvaluator.expand(call, place);
}

std::vector<AddedNode> expandBody(const Model& model, NodeId node, int opset, bool inFloat) {
  const std::vector<std::string> inputs(model[node].inputs.size(), "input");
  return expandBody(Call(model, node), {.opset = opset, .inputs = inputs, .inFloat = inFloat});
}

int opsetOfBody(const Model& model, NodeId node) {
  for (int opset = model.opset(model[node].graph);; ++opset) {
    const auto failure = failureOf([&] { expandBody(model, node, opset); });
    if (!failure) return opset;
    if (opset >= newestOpset()) fail("{}", *failure);
  }
}

bool hasDeclaredBody(const Model& model, const Node& node) { return node.op.definition() && !model.calleeOf(node); }

Op declaredAmong(std::span<const Op> declared, Op op) {
  const auto found = std::ranges::find(declared, op);
  return found == declared.end() ? op.definedAs(nullptr) : *found;
}

bool declareOperators(Model& model, std::span<const NodeId> nodes, std::span<const Op> declared) {
  bool changed = false;
  for (const NodeId id : nodes) {
    const Op wanted = declaredAmong(declared, model[id].op);
    if (wanted.definition() == model[id].op.definition() || model.calleeOf(model[id])) continue;
    model.mutate(id).op = wanted;
    changed = true;
  }
  if (changed) inferModel(model);
  return changed;
}

std::span<const Op> operatorsWithin(const Op& op) {
  return op.definition() ? std::span(op.definition()->ops) : std::span(&op, 1);
}

}  // namespace graft
