#include "core/sites/lineage.h"

#include <absl/container/flat_hash_map.h>

#include "core/graph/queries.h"

namespace graft {

Lineage::Lineage(const Model& model, std::span<const Edit> edits, size_t oldNodes)
    : model_(model), oldNodes_(oldNodes), fates_(model.nodeCapacity()) {
  for (const Edit& edit : edits) note(edit);
}

// A node's heir makes the same value, or else has the same operator and name, or else is the new node with the most
// inputs: in a fusion, the fused operator.
void Lineage::note(const Edit& edit) {
  absl::flat_hash_map<ValueId, NodeId> makers;
  absl::flat_hash_map<std::pair<uint32_t, std::string_view>, NodeId> namesakes;
  const auto nameOf = [](const Node& node) {
    return std::pair<uint32_t, std::string_view>(node.op.index(), node.name);
  };
  NodeId largest;
  for (const NodeId id : edit.added) {
    fates_[id.index].addedBy = &edit;
    if (model_[id].isConstant()) continue;
    for (const ValueId output : model_[id].outputs) makers.emplace(output, id);
    namesakes.emplace(nameOf(model_[id]), id);
    if (!largest || model_[id].inputs.size() >= model_[largest].inputs.size()) largest = id;
  }
  for (const NodeId id : edit.removed) {
    fates_[id.index].removedBy = &edit;
    if (!largest) continue;
    const auto maker = makers.find(firstOutput(model_[id]));
    const auto namesake = namesakes.find(nameOf(model_[id]));
    fates_[id.index].heir = maker != makers.end()         ? maker->second
                            : namesake != namesakes.end() ? namesake->second
                                                          : largest;
  }
}

NodeId Lineage::survivorOf(NodeId node) const {
  while (node && fates_[node.index].removedBy) node = fates_[node.index].heir;
  return node;
}

std::vector<const Edit*> Lineage::removalsOf(NodeId node) const {
  std::vector<const Edit*> edits;
  for (; node && fates_[node.index].removedBy; node = fates_[node.index].heir)
    edits.push_back(fates_[node.index].removedBy);
  return edits;
}

const Edit* Lineage::takerOf(NodeId node) const {
  for (; fates_[node.index].removedBy; node = fates_[node.index].heir) {
    const Fate& fate = fates_[node.index];
    if (!fate.heir || model_[fate.heir].op != model_[node].op) return fate.removedBy;
  }
  return nullptr;
}

NodeId Lineage::originOf(NodeId node) const {
  while (node && node.index >= oldNodes_) {
    const Edit* edit = fates_[node.index].addedBy;
    if (!edit) return {};
    const auto same = std::ranges::find_if(
        edit->removed, [&](NodeId old) { return fates_[old.index].heir == node && model_[old].op == model_[node].op; });
    node = same == edit->removed.end() ? edit->root : *same;
  }
  return node;
}

void Lineage::addOrigins(NodeId node, std::vector<NodeId>& origins) const {
  // A node has one heir, so none is reached twice.
  for (std::vector pending{node}; !pending.empty();) {
    const NodeId next = pending.back();
    pending.pop_back();
    if (const NodeId origin = originOf(next)) origins.push_back(origin);
    const Edit* edit = fates_[next.index].addedBy;
    if (!edit) continue;
    std::ranges::copy_if(edit->matched, std::back_inserter(pending), [&](NodeId old) {
      return fates_[old.index].removedBy == edit && fates_[old.index].heir == next;
    });
  }
}

}  // namespace graft
