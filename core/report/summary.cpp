#include "core/report/summary.h"

#include <fmt/format.h>

#include <map>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/ops/infer.h"

namespace graft {
namespace {

std::vector<std::string> problemsOf(const Model& model, const std::vector<NodeId>& nodes) {
  constexpr size_t mostListed = 50;
  std::vector<std::string> problems;
  if (model.opset() > newestOpset()) {
    problems.push_back(fmt::format("opset {} is newer than Graft knows; its operators are read as those of {}",
                                   model.opset(), newestOpset()));
  }
  std::map<std::string, size_t> unknown;
  for (const NodeId id : nodes) {
    const Node& node = model[id];
    if (node.isConstant() || model.calleeOf(node)) continue;
    const Call call(model, id);
    if (!call.form) ++unknown[node.op.name()];
    // Inference leaves nothing known of a node that it objects to, so only those need a second look.
    const ValueId output = firstOutput(node);
    if (!call.form || problems.size() >= mostListed ||
        (output && model[output].facts.type.shape && !model[output].declared))
      continue;
    if (const std::string error = infer(call).error; !error.empty())
      problems.push_back(fmt::format("{}: {}", labelOf(model, id), error));
  }
  for (const auto& [name, count] : unknown) {
    problems.push_back(fmt::format("{} is not an operator that Graft knows at this opset ({}); it is carried through",
                                   name, counted(count, "node")));
  }
  return problems;
}

}  // namespace

ModelSummary summarise(const Model& model) {
  const Graph& main = model[Model::mainGraph];
  ModelSummary summary{.irVersion = model.irVersion,
                       .opsets = main.opsets,
                       .nodes = model.nodeCount(),
                       .weightBytes = weightBytes(model),
                       .externalData = model.hadExternalData};
  for (const GraphId graph : model.graphs()) {
    if (model[graph].owner) ++summary.subgraphs;
    if (model[graph].isFunction) ++summary.functions;
  }
  for (const Declaration& input : main.inputs) {
    const Value& value = model[input.value];
    if (value.isInput) summary.inputs.push_back({value.name, value.facts.type, value.initializer != nullptr});
  }
  for (const Declaration& output : main.outputs) {
    const Value& value = model[output.value];
    summary.outputs.push_back(
        {value.name, value.declared && value.declared->shape ? *value.declared : value.facts.type});
  }
  const std::vector<NodeId> nodes = model.nodes();
  std::map<std::string_view, size_t> counts;
  for (const NodeId id : nodes) {
    if (!model[id].isConstant()) ++counts[model[id].op.name()];
  }
  summary.operators.assign(counts.begin(), counts.end());
  std::ranges::stable_sort(summary.operators, std::greater(), [](const auto& entry) { return entry.second; });
  summary.problems = problemsOf(model, nodes);
  return summary;
}

}  // namespace graft
