#include "core/report/summary.h"

#include <fmt/format.h>

#include <map>

#include "core/base/algorithm.h"
#include "core/base/file.h"
#include "core/graph/queries.h"
#include "core/ops/problems.h"

namespace graft {

std::vector<std::string> faultsOf(const Model& model) {
  return mapped(model.faults, [&](const ModelFault& fault) {
    return fmt::format("{} is broken: {}", model.files.at(0)->path().filename().string(), fault.message);
  });
}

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
  summary.problems = problemsOf(model);
  return summary;
}

}  // namespace graft
