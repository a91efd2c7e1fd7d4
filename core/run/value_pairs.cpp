// What two paired nodes read is a better pair than what they make: a Conv that has taken in its BatchNormalization is
// still the same Conv to the diff, but its result is that of the BatchNormalization.
#include "core/run/value_pairs.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/ops/traits.h"
#include "core/run/feeds.h"

namespace graft {
namespace {

class ValuePairer {
 public:
  ValuePairer(const Model& before, const Model& after, const ModelDiff& diff) : before_(before), after_(after) {
    for (const auto& [ours, theirs] : diff.pairs) {
      if (before[ours].graph == Model::mainGraph && after[theirs].graph == Model::mainGraph) partners_[ours] = theirs;
    }
  }

  std::vector<std::pair<ValueId, ValueId>> run() && {
    for (const auto& [ours, theirs] : pairOutputs(before_, after_)) add(ours, theirs);
    for (const auto& [ours, theirs] : partners_) addOperands(before_[ours], after_[theirs]);
    for (const auto& [ours, theirs] : partners_) {
      for (size_t i = 0; i < std::min(before_[ours].outputs.size(), after_[theirs].outputs.size()); ++i)
        add(before_[ours].outputs[i], after_[theirs].outputs[i]);
    }
    if (namesHold()) addNamesakes();
    std::ranges::sort(pairs_, {}, [&](const auto& pair) {
      const Value& value = before_[pair.first];
      return std::tuple(before_[value.producer].order, value.producer, value.slot);
    });
    return std::move(pairs_);
  }

 private:
  static bool isComputed(const Model& model, ValueId id) {
    return id && model[id].producer && !model[model[id].producer].isConstant() && model[id].isUsed();
  }

  void add(ValueId ours, ValueId theirs) {
    if (!isComputed(before_, ours) || !isComputed(after_, theirs) || ours_.contains(ours) || theirs_.contains(theirs))
      return;
    ours_.insert(ours);
    theirs_.insert(theirs);
    pairs_.emplace_back(ours, theirs);
  }

  bool comeFromPartners(ValueId ours, ValueId theirs) const {
    if (!isComputed(before_, ours) || !isComputed(after_, theirs)) return false;
    const auto partner = partners_.find(before_[ours].producer);
    return partner != partners_.end() && partner->second == after_[theirs].producer &&
           before_[ours].slot == after_[theirs].slot;
  }

  void addOperands(const Node& ours, const Node& theirs) {
    std::vector<ValueId> left = ours.inputs;
    std::vector<ValueId> right = theirs.inputs;
    if (isCommutative(ours.op)) {
      std::erase_if(left, [&](ValueId id) {
        const auto twin = std::ranges::find_if(right, [&](ValueId other) { return comeFromPartners(id, other); });
        if (twin == right.end()) return !isComputed(before_, id);
        add(id, *twin);
        right.erase(twin);
        return true;
      });
      std::erase_if(right, [&](ValueId id) { return !isComputed(after_, id); });
      // Nothing tells which of several is which.
      if (left.size() != 1 || right.size() != 1) return;
    }
    for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) add(left[i], right[i]);
  }

  /// Exporters that number their values give one name to unrelated ones.
  bool namesHold() const {
    const auto keepsName = [&](const auto& pair) { return before_[pair.first].name == after_[pair.second].name; };
    return 2 * std::ranges::count_if(pairs_, keepsName) > std::ssize(pairs_);
  }

  void addNamesakes() {
    std::unordered_map<std::string_view, ValueId> named;
    for (const NodeId id : after_.nodesOf(Model::mainGraph)) named[labelOf(after_, id)] = firstOutput(after_[id]);
    for (const NodeId id : before_.nodesOf(Model::mainGraph))
      add(firstOutput(before_[id]), named[labelOf(before_, id)]);
  }

  const Model &before_, &after_;
  std::map<NodeId, NodeId> partners_;
  std::unordered_set<ValueId> ours_, theirs_;
  std::vector<std::pair<ValueId, ValueId>> pairs_;
};

}  // namespace

std::vector<std::pair<ValueId, ValueId>> pairValues(const Model& before, const Model& after, const ModelDiff& diff) {
  return ValuePairer(before, after, diff).run();
}

}  // namespace graft
