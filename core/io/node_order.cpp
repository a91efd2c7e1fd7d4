#include "core/io/node_order.h"

#include "core/base/algorithm.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

/// Makes `reader`, and its bodies, read a copy of `value`.
void cutEdge(Model& model, NodeId reader, ValueId value) {
  const ValueId copy = model.create(Value{.graph = model[value].graph,
                                          .name = model[value].name,
                                          .declared = model[value].declared,
                                          .isOpaque = true,
                                          .defect = Defect::InCycle});
  std::vector<NodeId> nodes = nodesInside(model, reader);
  nodes.push_back(reader);
  for (const NodeId id : nodes) {
    for (uint32_t slot = 0; slot < model[id].inputs.size(); ++slot) {
      if (model[id].inputs[slot] == value) model.set(change::Input{id, slot, copy});
    }
    for (const GraphId body : model[id].bodies()) {
      model.set(change::GraphAlive{body, false});
      for (Declaration& output : model.mutate(body).outputs) output.value = output.value == value ? copy : output.value;
      model.set(change::GraphAlive{body, true});
    }
  }
}

}  // namespace

std::vector<NodeId> orderNodes(Model& model, GraphId graph) {
  constexpr int64_t unvisited = 0;
  constexpr int64_t open = -1;
  int64_t order = 0;
  std::vector<NodeId> closing;
  std::vector<std::pair<NodeId, std::vector<ValueId>>> path;
  const auto enter = [&](NodeId id) {
    if (model[id].order != unvisited) return;
    model.mutate(id).order = open;
    path.emplace_back(id, readBy(model, id));
  };
  const auto isNumbered = [&](ValueId input) {
    const NodeId producer = input ? model[input].producer : NodeId();
    return !producer || model[producer].order > unvisited;
  };
  for (const NodeId start : model[graph].everyNode) {
    if (Node& node = model.mutate(start);
        node.order == unvisited && std::ranges::all_of(node.inputs, isNumbered) && bodiesOf(model, start).empty())
      node.order = order += Model::orderStep;
    for (enter(start); !path.empty();) {
      auto& [id, pending] = path.back();
      if (pending.empty()) {
        model.mutate(id).order = order += Model::orderStep;
        path.pop_back();
        continue;
      }
      const ValueId read = pending.back();
      const NodeId producer = model[read].producer;
      pending.pop_back();
      if (!producer || model[producer].graph != graph) continue;
      if (model[producer].order != open) {
        enter(producer);
        continue;
      }
      // A cycle has a node that reads one that the file lists no earlier. That edge is the likely slip, so it is cut,
      // and the nodes that were reached through it are visited anew.
      NodeId reader = id;
      ValueId value = read;
      while (model[value].producer < reader) {
        const NodeId reached = path.back().first;
        model.mutate(reached).order = unvisited;
        path.pop_back();
        reader = path.back().first;
        const std::vector<ValueId> inputs = readBy(model, reader);
        value = *std::ranges::find(inputs, reached, [&](ValueId input) { return model[input].producer; });
      }
      cutEdge(model, reader, value);
      path.back().second = readBy(model, reader);
      closing.push_back(model[value].producer);
    }
  }
  sortUnique(closing);
  return closing;
}

}  // namespace graft
