#include "core/verify/unknown_operators.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/runnable.h"
#include "core/ops/definition.h"

namespace graft {

bool UnknownOperators::hasKernel(const Model& model, NodeId node, Op op) {
  const int imported = std::max(model.opset(model[node].graph, op.domain()), 1);
  const int version = op.domain().empty() ? std::min(imported, runtimeOpset) : imported;
  const auto [entry, isNew] = kernels_.try_emplace({op.index(), version});
  if (isNew) {
    // One that it knows fails too, for its lack of inputs, but in other words.
    const RunnableModel question = modelOfOneNode({op, {}, {"y"}}, version);
    entry->second = checker_.runtime.run(question, std::vector<NamedTensors>(1), checker_.stop)[0].lack !=
                    RunResult::Lack::Operator;
  }
  return entry->second;
}

std::optional<Op> UnknownOperators::lackedBy(const Model& model, NodeId node) {
  if (model.calleeOf(model[node])) return std::nullopt;
  for (const Op op : operatorsWithin(model[node].op)) {
    if (!newestForm(op) && !model.calleeOf({.op = op}) && !hasKernel(model, node, op)) return op;
  }
  return std::nullopt;
}

std::optional<Op> UnknownOperators::obstacleAt(const Model& model, NodeId node) {
  const Node& own = model[node];
  if (hasDeclaredBody(model, own) && failureOf([&] { expandBody(model, node, model.opset(own.graph)); }) &&
      !hasKernel(model, node, own.op))
    return own.op;
  return lackedBy(model, node);
}

bool UnknownOperators::isObstructed(const Model& model, NodeId node) {
  return std::ranges::any_of(nodesRunBy(model, node), [&](NodeId id) { return obstacleAt(model, id).has_value(); });
}

bool mayHaveUnknownOperators(const Model& model) {
  for (uint32_t i = 0; i < model.nodeCapacity(); ++i) {
    const Node& node = model[NodeId{i}];
    if ((node.op.definition() || !newestForm(node.op)) && !model.calleeOf(node)) return true;
  }
  return false;
}

std::vector<NodeId> nodesRunBy(const Model& model, NodeId node) {
  std::vector<NodeId> nodes{node};
  std::vector<GraphId> functions;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const GraphId body : model[nodes[i]].bodies()) append(nodes, model.nodesOf(body));
    const GraphId callee = model.calleeOf(model[nodes[i]]);
    if (callee && !contains(functions, callee)) append(nodes, model.nodesOf(functions.emplace_back(callee)));
  }
  return nodes;
}

}  // namespace graft
