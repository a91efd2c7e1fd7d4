#include "core/match/impact.h"

#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/graph/lookout.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

bool hasMoreUsersThan(const Value& value, size_t count) {
  if (value.uses.size() <= count) return false;
  absl::flat_hash_set<NodeId> users;
  return std::ranges::any_of(value.uses,
                             [&](const Use& use) { return users.insert(use.node).second && users.size() > count; });
}

}  // namespace

const Surroundings* LazySurroundings::forSearches(size_t count) const {
  // A search for a near miss takes about as long as hashing this many nodes.
  constexpr size_t nodesPerSearch = 200;
  constexpr size_t fewSearches = 300;
  const std::scoped_lock lock(mutex_);
  if (!known_ && count > fewSearches && count * nodesPerSearch > model_.nodeCount()) known_.emplace(model_);
  return known_ ? &*known_ : nullptr;
}

Impact::Impact(const Model& model, const Footprint& footprint, int radius)
    : changed_(footprint.nodes), values_(footprint.values) {
  sortUnique(changed_);
  sortUnique(values_);
  std::vector<ValueId> used = footprint.used;
  // A site names its scope after the nodes around it, and the other user that stands first.
  for (const NodeId node : std::vector(changed_)) {
    append(used, model[node].inputs);
    append(changed_, nodesInside(model, node));
  }
  for (const ValueId value : values_) {
    if (model[value].producer) changed_.push_back(model[value].producer);
    append(changed_, mapped(model[value].uses, &Use::node));
  }
  sortUnique(changed_);

  absl::flat_hash_set<NodeId> seen;
  const auto reach = [&](NodeId node, int distance) {
    if (node && seen.insert(node).second) reached_.push_back({node, distance});
  };
  for (const NodeId node : changed_) reach(node, 0);
  std::erase(used, ValueId());
  std::ranges::sort(used);
  for (auto first = used.begin(), last = first; first != used.end(); first = last) {
    last = std::upper_bound(first, used.end(), *first);
    values_.push_back(*first);
    if (hasMoreUsersThan(model[*first], Lookout::crowd + (last - first))) {
      crowded_.push_back(*first);
    } else {
      reach(model[*first].producer, 0);
    }
  }
  sortUnique(values_);

  for (size_t i = 0; i < reached_.size() && reached_[i].distance < radius; ++i) {
    const auto [node, distance] = reached_[i];
    for (const ValueId output : model[node].outputs) {
      if (!output || !model[node].alive) continue;
      for (const Use& use : model[output].uses) reach(use.node, distance + 1);
    }
  }
}

std::span<const Impact::Reached> Impact::within(int distance) const {
  return {reached_.begin(), std::ranges::upper_bound(reached_, distance, {}, &Reached::distance)};
}

bool Impact::hasChanged(NodeId node) const { return std::ranges::binary_search(changed_, node); }

}  // namespace graft
