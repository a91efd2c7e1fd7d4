#include "core/match/impact.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"

namespace graft {
namespace {

bool hasMoreUsersThan(const Value& value, size_t count) {
  if (value.uses.size() <= count) return false;
  absl::flat_hash_set<NodeId> users;
  return std::ranges::any_of(value.uses,
                             [&](const Use& use) { return users.insert(use.node).second && users.size() > count; });
}

std::vector<Impact::Reached> startingAt(const std::vector<NodeId>& nodes) {
  return mapped(nodes, [](NodeId node) { return Impact::Reached{node, 0}; });
}

std::span<const Impact::Reached> upTo(const std::vector<Impact::Reached>& reached, int distance) {
  return {reached.begin(), std::ranges::upper_bound(reached, distance, {}, &Impact::Reached::distance)};
}

}  // namespace

Hubs::Hubs(const Model& model) : members_(model.valueCapacity()) {
  for (uint32_t i = 0; i < members_.size(); ++i) members_[i] = model[ValueId{i}].uses.size() > ReadSet::hubUsers;
}

void Hubs::follow(const Model& model, const ChangeSet& changeSet) {
  for (const ValueId value : changeSet.used) {
    if (has(value) && model[value].uses.size() <= ReadSet::hubUsers) members_[value.index] = false;
  }
}

Impact::Impact(const Model& model, const ChangeSet& changeSet, const Hubs& hubs, int radius)
    : model_(model), radius_(radius), changed_(changeSet.nodes), values_(changeSet.values) {
  GRAFT_ASSERT(!changeSet.everything);
  sortUnique(changed_);
  sortUnique(values_);
  // How many users each value may have gained or lost.
  absl::flat_hash_map<ValueId, size_t> turnover;
  for (const ValueId value : changeSet.used) ++turnover[value];
  // A site names its scope after the nodes around it, and the other user that stands first.
  for (const NodeId node : std::vector(changed_)) {
    for (const ValueId input : model[node].inputs) ++turnover[input];
    append(changed_, nodesInside(model, node));
  }
  for (const ValueId value : values_) {
    if (model[value].producer) changed_.push_back(model[value].producer);
    for (const Use& use : model[value].uses) changed_.push_back(use.node);
  }
  sortUnique(changed_);

  seeds_ = changed_;
  turnover.erase(ValueId());
  for (const auto [id, count] : turnover) {
    const Value& value = model[id];
    values_.push_back(id);
    if (hasMoreUsersThan(value, ReadSet::hubUsers + count)) {
      hubValues_.push_back(id);
    } else if (value.producer) {
      seeds_.push_back(value.producer);
    }
    // So a pass that stops at a hub need not note its users.
    if (value.uses.size() <= ReadSet::hubUsers && value.uses.size() + count > ReadSet::hubUsers)
      append(seeds_, mapped(value.uses, &Use::node));
  }
  sortUnique(hubValues_);
  sortUnique(values_);

  sortUnique(seeds_);
  reached_ = startingAt(seeds_);
  nearestHub_ = spread(reached_, radius, &hubs);
}

int Impact::spread(std::vector<Reached>& reached, int radius, const Hubs* hubs) const {
  if (radius == 0) return INT32_MAX;
  std::vector<bool> seen(model_.nodeCapacity());
  for (const Reached& seed : reached) seen[seed.node.index] = true;
  int nearestHub = INT32_MAX;
  for (size_t i = 0; i < reached.size() && reached[i].distance < radius; ++i) {
    const auto [node, distance] = reached[i];
    for (const ValueId output : model_[node].outputs) {
      if (!output || !model_[node].alive) continue;
      if (hubs && hubs->has(output)) {
        nearestHub = std::min(nearestHub, distance);
        continue;
      }
      for (const Use& use : model_[output].uses) {
        if (!seen[use.node.index]) reached.push_back({use.node, distance + 1});
        seen[use.node.index] = true;
      }
    }
  }
  return nearestHub;
}

std::span<const Impact::Reached> Impact::within(int distance) const { return upTo(reached_, distance); }

std::span<const Impact::Reached> Impact::throughHubsWithin(int distance) const {
  std::call_once(spreadThroughHubs_, [&] {
    append(throughHubs_, within(0));
    spread(throughHubs_, radius_, nullptr);
  });
  return upTo(throughHubs_, distance);
}

std::vector<Impact::Reached> Impact::belowChanges(int distance) const {
  std::vector<Reached> reached = startingAt(changed_);
  spread(reached, distance, nullptr);
  return reached;
}

bool Impact::hasChanged(NodeId node) const { return std::ranges::binary_search(changed_, node); }

}  // namespace graft
