#include "core/verify/centring.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "core/base/algorithm.h"
#include "core/ops/call.h"
#include "core/ops/runtime_schemas.h"

namespace graft {
namespace {

bool addsSkip(Op op) { return op.domain() == runtimeDomain && op.type() == "SkipLayerNormalization"; }

/// The axes of a node's mean. Those of a GroupNormalization are of its input as batch × groups × rest.
std::optional<Sizes> axesOfMean(const Model& model, NodeId id) {
  const Node& node = model[id];
  if (node.op.is("GroupNormalization")) return Sizes{2};
  if (!node.op.isOneOf({"LayerNormalization", "MeanVarianceNormalization"}) && !addsSkip(node.op)) return std::nullopt;
  const Call call(model, id);
  const std::optional<Shape>& shape = call.type(0).shape;
  if (!call.form || !shape || shape->empty()) return std::nullopt;
  if (node.op.is("MeanVarianceNormalization")) return call.integers("axes");
  const int64_t rank = std::ssize(*shape);
  const int64_t axis = addsSkip(node.op) ? -1 : call.integer("axis").value_or(-1);
  const int64_t first = axis < 0 ? axis + rank : axis;
  if (first < 0 || first >= rank) return std::nullopt;
  Sizes axes(rank - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

void centre(const Model& model, NodeId id, const Sizes& axes, Instrumented& written) {
  const Node& node = model[id];
  NodeBuilder nodes(written.before, fmt::format("graft-centre/{}", id.index), model.opset(node.graph));
  const auto meanOf = [&](const std::string& value) { return nodes.reduce("ReduceMean", value, axes, true); };
  std::string& input = written.inputs[0];
  if (node.op.is("GroupNormalization")) {
    const int64_t groups = Call(model, id).integer("num_groups").value_or(1);
    const std::string grouped = nodes.add("Reshape", {input, nodes.list({0, groups, -1})});
    input = nodes.add("Reshape", {nodes.add("Sub", {grouped, meanOf(grouped)}), nodes.add("Shape", {input})});
    return;
  }
  std::string sum = input;
  for (const size_t slot : {1, 4}) {
    if (addsSkip(node.op) && node.input(slot)) sum = nodes.add("Add", {sum, written.inputs[slot]});
  }
  input = nodes.add("Sub", {input, meanOf(sum)});
  // A sum that nothing reads may still be a result of the rewrite, and must keep its mean.
  if (addsSkip(node.op) && written.outputs.size() > 3 && !written.outputs[3].empty())
    nodes.add("Identity", {sum}, {}, std::exchange(written.outputs[3], fmt::format("graft-centred/{}", id.index)));
}

}  // namespace

bool canBeCentred(const Model& model, NodeId node) {
  // Further outputs give the mean itself, or a sum.
  const std::vector<ValueId>& outputs = model[node].outputs;
  return axesOfMean(model, node) &&
         std::ranges::count_if(outputs, [&](ValueId id) { return id && id != outputs[0] && model[id].isUsed(); }) == 0;
}

Instrument centring(const Model& model) {
  return [&model](NodeId id, Instrumented& written) {
    if (canBeCentred(model, id)) centre(model, id, *axesOfMean(model, id), written);
  };
}

}  // namespace graft
