#include "core/verify/site_fragment.h"

#include <cmath>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/ops/contents.h"
#include "core/ops/definition.h"
#include "core/ops/runtime_schemas.h"
#include "core/ops/traits.h"
#include "core/verify/centring.h"

namespace graft {
namespace {

/// Adds the nodes that compute a value from sizes alone, such as a Range and a Reshape. False if it needs more.
bool addCounting(const Model& model, ValueId id, std::vector<NodeId>& nodes) {
  constexpr size_t mostNodes = 12;
  const Value& value = model[id];
  if (value.constant || (value.facts.elements && std::ranges::none_of(*value.facts.elements, &Dim::isUnknown)))
    return true;
  const bool counts = isInteger(value.facts.type.element) || trackedSizesOf(value.facts.type);
  if (!value.producer || !counts || nodes.size() == mostNodes || !isDeterministic(Call(model, value.producer)))
    return false;
  nodes.push_back(value.producer);
  return std::ranges::all_of(readBy(model, value.producer),
                             [&](ValueId input) { return addCounting(model, input, nodes); });
}

/// Adds what the nodes may take for sizes, and all that they compute it from.
void addSizeInputs(std::vector<ValueId>& sizes, const Model& model, const Fragment& fragment) {
  for (const NodeId id : fragment.nodes | std::views::reverse) {
    const Node& node = model[id];
    if (node.op.isOneOf({"Shape", "Size"})) continue;
    const bool makesSize =
        std::ranges::any_of(node.outputs, [&](ValueId output) { return output && contains(sizes, output); });
    if (makesSize || !node.op.domain().empty() || !node.bodies().empty() ||
        node.op.isOneOf({"Range", "ConstantOfShape", "Pow"})) {
      append(sizes, readBy(model, id));
    } else if (node.op.isOneOf({"Reshape", "Expand", "Tile", "Pad", "OneHot", "Resize", "TopK", "Split"})) {
      append(sizes, node.inputs | std::views::drop(1));
    }
  }
}

/// `op` is that of the node, or stands in its declared body.
void addTraitsOf(Op op, const Model& model, NodeId id, SiteTraits& traits) {
  traits.testsForNaN |= op.isOneOf({"IsNaN", "IsInf", "Equal", "Not"});
  traits.clipsInfinity |=
      op.is("Clip") &&
      (op != model[id].op || (model[id].attributes.size() < 2 && !(model[id].input(1) && model[id].input(2))));
  const bool isFused =
      op.domain() == runtimeDomain || op.isOneOf({"Attention", "RotaryEmbedding", "LayerNormalization"});
  traits.hasFusedKernel |= isFused && !canBeCentred(model, id);
  traits.mishandlesEmpty |= isFused || isReduction(op) || op.type().ends_with("Normalization") ||
                            op.type().ends_with("Pool") || slidesWindow(op) ||
                            op.isOneOf({"ArgMax", "ArgMin", "TopK", "Einsum"});
}

/// A declared operator may stand in a model that is too old for its body. Its site is then run at a newer opset, if the
/// other nodes mean the same there. Otherwise this gives 0.
int opsetForBodies(const Model& model, const Fragment& fragment) {
  const int own = model.opset(fragment.graph);
  int needed = own;
  for (const NodeId id : fragment.nodes) {
    if (hasDeclaredBody(model, model[id])) failureOf([&] { needed = std::max(needed, opsetOfBody(model, id)); });
  }
  const auto staysAsItIs = [&](NodeId id) {
    const Node& node = model[id];
    return node.bodies().empty() && !model.calleeOf(node) && !canBeCentred(model, id) &&
           (!node.op.domain().empty() || schemaAt(node.op, own) == schemaAt(node.op, needed));
  };
  return needed > own && needed <= runtimeOpset && std::ranges::all_of(fragment.nodes, staysAsItIs) ? needed : 0;
}

}  // namespace

TensorPtr SiteFragment::result(size_t index, const RunResult& run, const NamedTensors& feed) const {
  if (results[index].tensor) return results[index].tensor;
  const NamedTensor* found = findNamed(run.outputs, results[index].name);
  if (!found) found = findNamed(feed, results[index].name);
  return found ? found->tensor : nullptr;
}

void includeCounting(const Model& model, std::unordered_set<NodeId>& region) {
  for (const NodeId id : std::vector(region.begin(), region.end())) {
    for (const ValueId input : model[id].alive ? std::span(model[id].inputs) : std::span<const ValueId>()) {
      const bool matters = input && (model[id].op.domain() == runtimeDomain || trackedSizesOf(model[input].facts.type));
      if (std::vector<NodeId> nodes; matters && addCounting(model, input, nodes))
        region.insert(nodes.begin(), nodes.end());
    }
  }
}

SiteFragment cutOut(const Model& model, std::unordered_set<NodeId>& region, const std::vector<ValueId>& results) {
  includeCounting(model, region);
  SiteFragment side{{model[results[0]].graph}};
  Fragment& fragment = side.fragment;
  std::unordered_set<ValueId> seen;
  std::unordered_set<NodeId> taken;
  for (std::vector<ValueId> pending = results; !pending.empty();) {
    const ValueId id = pending.back();
    pending.pop_back();
    const Value& value = model[id];
    if (!seen.insert(id).second) continue;
    if (value.constant) {
      side.constants.push_back(value.constant);
    } else if (!region.contains(value.producer)) {
      fragment.inputs.push_back(id);
    } else if (taken.insert(value.producer).second) {
      fragment.nodes.push_back(value.producer);
      append(pending, readBy(model, value.producer));
    }
  }
  // Outer graphs have lower ids, so their nodes come first.
  model.sortNodes(fragment.nodes);
  fragment.opset = opsetForBodies(model, fragment);
  for (const ValueId id : results) {
    side.results.push_back({model[id].name, model[id].constant});
    if (!model[id].constant && !contains(fragment.inputs, id)) addOnce(fragment.outputs, id);
  }
  return side;
}

void addTraits(SiteTraits& traits, const Model& model, const SiteFragment& side) {
  constexpr int64_t shortList = 8;
  std::vector<double>& landmarks = traits.landmarks;
  landmarks.push_back(0);
  for (const TensorPtr& constant : side.constants) {
    if (constant->count() <= (isFloat(constant->element()) ? 1 : shortList) && isPlain(constant->element()))
      append(landmarks, constant->numbers());
  }
  for (const NodeId id : side.fragment.nodes) {
    for (const Attribute& attribute : model[id].attributes) {
      if (const auto* number = attribute.get<float>()) landmarks.push_back(*number);
      if (const auto* list = attribute.get<Sizes>(); list && std::ssize(*list) <= shortList)
        append(landmarks, mapped(*list, [](int64_t item) { return static_cast<double>(item); }));
    }
    for (const Op op : operatorsWithin(model[id].op)) addTraitsOf(op, model, id, traits);
  }
  addSizeInputs(traits.sizeInputs, model, side.fragment);
  // Such a number stands for "to the end", or hides a key.
  std::erase_if(landmarks, [](double number) { return !(std::abs(number) < 1e9); });
  sortUnique(landmarks);
}

}  // namespace graft
