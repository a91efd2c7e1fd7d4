#include "core/sites/places.h"

#include "core/base/algorithm.h"
#include "core/graph/read_set.h"

namespace graft {
namespace {

std::vector<int64_t> anchorsOf(const Model& model, const std::vector<int64_t>& ranks) {
  std::vector<int64_t> anchors(model.valueCapacity(), INT32_MAX);
  for (uint32_t i = 0; i < anchors.size(); ++i) {
    const Value& value = model[ValueId{i}];
    if (const NodeId producer = computedBy(value)) {
      anchors[i] = ranks[producer.index];
    } else {
      for (const Use& use : value.uses) anchors[i] = std::min(anchors[i], ranks[use.node.index]);
    }
  }
  return anchors;
}

}  // namespace

Places::Places(const Model& model, const std::vector<NodeId>& nodes)
    : ranks(model.nodeCapacity()), isDetached(model.nodeCapacity()), isShared(model.valueCapacity()) {
  int64_t rank = 0;
  for (const NodeId id : nodes) ranks[id.index] = model[id].isConstant() ? rank : ++rank;
  anchors = anchorsOf(model, ranks);

  std::vector<ValueId> far;
  for (const NodeId id : nodes) {
    std::ranges::copy_if(model[id].inputs, std::back_inserter(far), [&](ValueId input) {
      return input && std::abs(ranks[id.index] - anchors[input.index]) >= farAway;
    });
  }
  while (!far.empty()) {
    const ValueId id = far.back();
    far.pop_back();
    if (!id || !hasIdentity(model[id])) continue;
    const NodeId producer = computedBy(model[id]);
    if (model[id].uses.size() > 1 || (producer && model[producer].outputs.size() > 1)) {
      readFromAfar.push_back(id);
    } else if (producer && !isDetached[producer.index]) {
      isDetached[producer.index] = true;
      append(far, model[producer].inputs);
    }
  }
  sortUnique(readFromAfar);
  for (const ValueId id : withinReachAbove(model, readFromAfar)) isShared[id.index] = true;
}

bool isSmallConstant(const Tensor& tensor) {
  return !isWeight(tensor) && tensor.element() != DataType::String && tensor.hasData();
}

bool hasIdentity(const Value& value) { return !value.constant || !isSmallConstant(*value.constant); }

NodeId computedBy(const Value& value) { return value.constant ? NodeId() : value.producer; }

std::vector<ValueId> withinReachAbove(const Model& model, std::vector<ValueId> values) {
  std::vector<ValueId> reached;
  std::vector<bool> seen(model.nodeCapacity());
  for (int steps = 0; steps <= widestReach + 1 && !values.empty(); ++steps) {
    for (const ValueId id : std::exchange(values, {})) {
      if (!id) continue;
      reached.push_back(id);
      const NodeId producer = computedBy(model[id]);
      if (!producer || seen[producer.index]) continue;
      seen[producer.index] = true;
      append(values, model[producer].inputs);
      append(reached, model[producer].outputs);
    }
  }
  std::erase(reached, ValueId());
  return reached;
}

}  // namespace graft
