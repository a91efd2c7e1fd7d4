#include "core/sites/class_baseline.h"

#include <absl/container/flat_hash_map.h>

#include "core/base/algorithm.h"
#include "core/graph/read_set.h"

namespace graft {

void forEachFreshSymbol(const Facts& facts, const std::function<void(int64_t)>& visit) {
  std::vector<int64_t> ignored;
  for (const Shape* sizes :
       {facts.type.shape ? &*facts.type.shape : nullptr, facts.elements.get(), facts.contents.get()}) {
    for (size_t i = 0; sizes && i < sizes->size(); ++i) {
      if ((*sizes)[i].isSymbolic()) (*sizes)[i].encode(ignored, visit);
    }
  }
}

class ClassBaseline::Comparison {
 public:
  Comparison(const ClassBaseline& baseline, const ChangeSet& changes)
      : baseline_(baseline),
        model_(baseline.model_),
        changes_(changes),
        distances_(model_.nodeCapacity(), outOfReach) {}

  std::optional<std::vector<uint8_t>> distances() && {
    findSuccessors();
    std::vector<ValueId> changed = changes_.values;
    for (const ValueId id : sharedValues()) {
      if (!hasIdentity(model_[id]) && !baseline_.wasShared(id)) continue;
      // Each layer would take the symbol for its own.
      if (hasLocalSymbol(id)) return std::nullopt;
      if (!baseline_.wasShared(id)) changed.push_back(id);
    }
    std::vector<ValueId> used = changes_.used;
    for (const NodeId id : changes_.nodes) {
      if (isAsItWas(id)) continue;
      setApart(id, 0);
      append(used, model_[id].inputs);
    }
    // The classes do not say who else reads a small constant.
    std::ranges::copy_if(used, std::back_inserter(changed), [&](ValueId id) { return id && hasIdentity(model_[id]); });
    for (const auto& [old, successor] : successors_) changed.push_back(old);
    sortUnique(changed);
    for (const ValueId id : changed) {
      if (model_[id].producer) setApart(model_[id].producer, 0);
      setReadersApart(id, 0);
    }
    if (!spread()) return std::nullopt;
    distances_.resize(baseline_.wasAlive_.size());
    return std::move(distances_);
  }

 private:
  /// Finds the shared values whose readers have gone over to another, all but a few.
  void findSuccessors() {
    for (const NodeId id : changes_.nodes) {
      if (!baseline_.wasAlive(id) || !model_[id].alive) continue;
      const std::vector<ValueId>& inputs = model_[id].inputs;
      for (size_t slot = 0; slot < inputs.size(); ++slot) {
        const ValueId old = baseline_.operandsOf(id)[slot];
        if (old != inputs[slot] && baseline_.wasShared(old) && model_[old].uses.size() <= ReadSet::hubUsers)
          successors_.try_emplace(old, inputs[slot]);
      }
    }
  }

  /// What every layer can reach now.
  std::vector<ValueId> sharedValues() const {
    std::vector<ValueId> starts = baseline_.readFromAfar_;
    std::ranges::copy_if(changes_.values, std::back_inserter(starts),
                         [&](ValueId id) { return baseline_.wasShared(id); });
    for (const auto& [old, successor] : successors_) starts.push_back(successor);
    std::vector<ValueId> values = withinReachAbove(model_, std::move(starts));
    sortUnique(values);
    return values;
  }

  bool hasLocalSymbol(ValueId id) const {
    bool found = false;
    forEachFreshSymbol(model_[id].facts, [&](int64_t symbol) { found |= baseline_.localSymbols_.contains(symbol); });
    return found;
  }

  /// Whether all in the node's class read the very same value there, and still do.
  bool isCommon(Use use) const {
    if (!baseline_.wasAlive(use.node)) return false;
    const ValueId old = baseline_.operandsOf(use.node)[use.slot];
    if (!baseline_.wasShared(old)) return false;
    const auto successor = successors_.find(old);
    return model_[use.node].inputs[use.slot] == (successor == successors_.end() ? old : successor->second);
  }

  bool areEqualConstants(ValueId old, ValueId now) const {
    const std::vector<int64_t>& classes = baseline_.valueClasses_;
    return old && now.index < classes.size() && classes[old.index] == classes[now.index] && !hasIdentity(model_[now]);
  }

  bool isAsItWas(NodeId id) const {
    const Node& node = model_[id];
    if (!baseline_.wasAlive(id) || !node.alive || node.order != baseline_.orders_[id.index]) return false;
    const std::span<const ValueId> old = baseline_.operandsOf(id);
    for (uint32_t slot = 0; slot < node.inputs.size(); ++slot) {
      if (old[slot] != node.inputs[slot] && !isCommon({id, slot}) && !areEqualConstants(old[slot], node.inputs[slot]))
        return false;
    }
    return std::ranges::equal(old.subspan(node.inputs.size()), node.outputs);
  }

  void setApart(NodeId id, int distance) {
    if (distances_[id.index] != outOfReach) return;
    distances_[id.index] = static_cast<uint8_t>(distance);
    if (model_[id].alive) apart_.push_back(id);
  }

  void setReadersApart(ValueId id, int distance) {
    // Whoever has newly come to read it is apart already.
    if (baseline_.wasShared(id) && !successors_.contains(id)) return;
    for (const Use use : model_[id].uses) {
      if (!isCommon(use)) setApart(use.node, distance);
    }
  }

  /// Returns false once searching from each node that is apart would take longer than sorting all of them again.
  bool spread() {
    constexpr size_t fewNodes = 2000;
    constexpr size_t largeShare = 5;
    for (size_t i = 0; i < apart_.size() && distances_[apart_[i].index] < widestReach; ++i) {
      if (apart_.size() > fewNodes + model_.nodeCount() / largeShare) return false;
      const NodeId id = apart_[i];
      for (const ValueId output : model_[id].outputs) {
        if (output && !model_[output].constant) setReadersApart(output, distances_[id.index] + 1);
      }
    }
    return true;
  }

  const ClassBaseline& baseline_;
  const Model& model_;
  const ChangeSet& changes_;
  absl::flat_hash_map<ValueId, ValueId> successors_;
  std::vector<uint8_t> distances_;
  /// Nearest to a change first.
  std::vector<NodeId> apart_;
};

ClassBaseline::ClassBaseline(const Model& model, const Places& places, std::vector<int64_t> valueClasses,
                             absl::flat_hash_set<int64_t> localSymbols)
    : model_(model),
      valueClasses_(std::move(valueClasses)),
      localSymbols_(std::move(localSymbols)),
      readFromAfar_(places.readFromAfar),
      wasAlive_(model.nodeCapacity()),
      wasShared_(places.isShared),
      orders_(model.nodeCapacity()),
      firstOperands_(model.nodeCapacity() + 1) {
  for (uint32_t i = 0; i < wasShared_.size(); ++i) wasShared_[i] = wasShared_[i] && hasIdentity(model[ValueId{i}]);
  for (uint32_t i = 0; i < wasAlive_.size(); ++i) {
    if (const Node& node = model[NodeId{i}]; node.alive) {
      wasAlive_[i] = true;
      orders_[i] = node.order;
      append(operands_, node.inputs);
      append(operands_, node.outputs);
    }
    firstOperands_[i + 1] = operands_.size();
  }
}

std::span<const ValueId> ClassBaseline::operandsOf(NodeId node) const {
  return std::span(operands_).first(firstOperands_[node.index + 1]).subspan(firstOperands_[node.index]);
}

std::optional<std::vector<uint8_t>> ClassBaseline::distancesAfter(const ChangeSet& changes) const {
  return changes.everything ? std::nullopt : Comparison(*this, changes).distances();
}

}  // namespace graft
