#include "core/verify/random_nodes.h"

#include "core/base/algorithm.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/ops/traits.h"
#include "core/verify/half_precision.h"

namespace graft {
namespace {

bool draws(const Model& model, NodeId id) { return isRandom(model[id].op) && !isDeterministic(Call(model, id)); }

}  // namespace

RandomNodes::RandomNodes(const Model& model, const std::unordered_set<NodeId>& nodes,
                         std::unordered_set<NodeId>& region) {
  std::vector<NodeId> found;
  std::ranges::copy_if(nodes, std::back_inserter(found),
                       [&](NodeId id) { return model[id].alive && firstOutput(model[id]) && draws(model, id); });
  model.sortNodes(found);
  for (const NodeId id : found) {
    draws_.push_back({id, model[id], model[firstOutput(model[id])].facts.type});
    if (!model[id].op.is("Dropout")) region.erase(id);
  }
}

bool RandomNodes::Draw::isLike(const Draw& other) const {
  if (node.op != other.node.op || node.op.definition()) return false;
  if (node.op.is("Dropout")) return true;
  const auto isShared = [&](const Attribute& item) {
    return other.node.attribute(item.name) && other.node.attribute(item.name)->sameValueAs(item);
  };
  const bool readsOnlyShape = node.op.type().ends_with("Like") && type.shape && type.shape == other.type.shape;
  return type.element == other.type.element && (readsOnlyShape || node.inputs == other.node.inputs) &&
         node.attributes.size() == other.node.attributes.size() && std::ranges::all_of(node.attributes, isShared);
}

RandomNodes::Pairing RandomNodes::pairWith(const RandomNodes& after) const {
  Pairing pairing;
  std::vector<Draw> ours = draws_;
  std::vector<Draw> theirs = after.draws_;
  // A node that stays is paired with itself.
  for (const bool onlyItself : {true, false}) {
    std::erase_if(theirs, [&](const Draw& later) {
      const auto earlier = std::ranges::find_if(
          ours, [&](const Draw& draw) { return onlyItself ? draw.id == later.id : draw.isLike(later); });
      if (earlier == ours.end()) return false;
      if (!later.node.op.is("Dropout")) pairing.draws.push_back({firstOutput(earlier->node), firstOutput(later.node)});
      ours.erase(earlier);
      return true;
    });
  }
  pairing.isPossible = ours.empty() || theirs.empty();
  append(ours, theirs);
  for (const Draw& draw : ours) {
    pairing.lacksDropout |= draw.node.op.is("Dropout");
    // Its results are not all drawn.
    pairing.isPossible &= !draw.node.op.definition();
  }
  return pairing;
}

std::optional<ValueRange> RandomNodes::rangeOf(ValueId value) const {
  const auto found = std::ranges::find_if(draws_, [&](const Draw& draw) { return firstOutput(draw.node) == value; });
  if (found == draws_.end()) return std::nullopt;
  const Node& node = found->node;
  if (node.op.is("Bernoulli")) return ValueRange{0, 1, true};
  if (!node.op.isOneOf({"RandomUniform", "RandomUniformLike"})) return std::nullopt;
  const auto bound = [&](std::string_view name, float fallback) {
    return node.attribute(name) && node.attribute(name)->get<float>() ? *node.attribute(name)->get<float>() : fallback;
  };
  // It never draws the upper bound.
  return ValueRange{bound("low", 0), std::nextafter(bound("high", 1), bound("low", 0))};
}

Instrument keepingAll(const Model& model) {
  return [&model](NodeId id, Instrumented& written) {
    const Node& node = model[id];
    if (!node.op.is("Dropout") || !node.input(2) || !draws(model, id)) return;
    const DataType own = model[node.inputs[0]].facts.type.element;
    if (!isFloat(own)) return;
    const DataType type = written.isInFloat && isHalf(own) ? DataType::Float : own;
    NodeBuilder nodes(written.before, fmt::format("graft-kept/{}", id.index), model.opset(node.graph));
    const std::string ratio = node.input(1) ? nodes.cast(written.inputs[1], DataType::Float) : nodes.number(0.5);
    const std::string dropped = nodes.add("Mul", {ratio, nodes.cast(written.inputs[2], DataType::Float)});
    const std::string kept = nodes.cast(nodes.add("Sub", {nodes.number(1), dropped}), type);
    nodes.add("Div", {written.inputs[0], kept}, {}, written.outputs[0]);
    if (written.outputs.size() > 1)
      nodes.add("Expand", {nodes.number(1, DataType::Bool), nodes.add("Shape", {written.inputs[0]})}, {},
                written.outputs[1]);
    written.isReplaced = true;
  };
}

}  // namespace graft
