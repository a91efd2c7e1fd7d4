#include "core/graph/invariants.h"

#include <fmt/format.h>

#include "core/base/self_check.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

void checkNode(const Model& model, NodeId id) {
  const Node& node = model[id];
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) selfCheckFailed(fmt::format("{} {}", labelOf(model, id), what));
  };
  require(model[node.graph].alive, "stands in a graph that is gone");
  for (uint32_t slot = 0; slot < node.inputs.size(); ++slot) {
    if (!node.inputs[slot]) continue;
    const Value& value = model[node.inputs[slot]];
    const uint32_t position = node.usePositions.at(slot);
    require(position < value.uses.size() && value.uses[position].node == id && value.uses[position].slot == slot,
            "is not among the users of an input");
    require(value.isDefined(), "reads a value that nothing defines");
    const NodeId reader = model.ancestorIn(value.graph, id);
    require(static_cast<bool>(reader), "reads a value of another scope");
    require(!value.producer || model[value.producer].order < model[reader].order, "comes before what it reads");
  }
  for (uint32_t slot = 0; slot < node.outputs.size(); ++slot) {
    const ValueId output = node.outputs[slot];
    require(!output || (model[output].producer == id && model[output].slot == slot), "does not make its output");
  }
}

}  // namespace

void checkInvariants(const Model& model) {
  if (!model.faults.empty()) return;
  size_t nodes = 0;
  size_t uses = 0;
  for (const NodeId id : model.nodes()) {
    checkNode(model, id);
    nodes += model[id].isConstant() ? 0 : 1;
    for (const ValueId input : model[id].inputs) uses += input ? 1 : 0;
  }
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    const Value& value = model[ValueId{i}];
    uses -= value.uses.size();
    if (value.producer && !model[value.producer].alive) selfCheckFailed(value.name + " is made by a node that is gone");
  }
  if (nodes != model.nodeCount()) selfCheckFailed("the count of nodes is wrong");
  if (uses != 0) selfCheckFailed("a node that is gone is still a user");
}

}  // namespace graft
