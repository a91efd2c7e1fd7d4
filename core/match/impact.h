// Which searches some edits outdate. A search reads the nodes just above its root, so those are the roots just below
// the edits; the rest is in its ReadSet. A hub is a value with so many users that "just below" would be the whole
// model.
#pragma once

#include <mutex>
#include <span>

#include "core/graph/change_set.h"

namespace graft {

/// The values that have been hubs at every search so far.
class Hubs {
 public:
  /// None.
  Hubs() = default;
  explicit Hubs(const Model& model);
  /// Drops those that the edits have thinned out.
  void follow(const Model& model, const ChangeSet& changeSet);
  bool has(ValueId value) const { return value.index < members_.size() && members_[value.index]; }

 private:
  std::vector<bool> members_;
};

/// Where some edits may have changed what a search finds.
class Impact {
 public:
  struct Reached {
    NodeId node;
    /// How many nodes upstream the nearest change lies.
    int distance;
  };

  /// Looks up to `radius` nodes downstream of the changes.
  Impact(const Model& model, const ChangeSet& changeSet, const Hubs& hubs, int radius);

  /// The nodes that changed, that make a value whose users did, or that read one which may have ceased to be a hub.
  /// Some may be gone.
  const std::vector<NodeId>& seeds() const { return seeds_; }
  /// The seeds and the nodes below them, nearest first. It stops at hubs.
  std::span<const Reached> within(int distance) const;
  /// Whether it met a hub nearer than this.
  bool meetsHubWithin(int distance) const { return nearestHub_ < distance; }
  /// Like within(), but it goes on through hubs, which may take in the whole model.
  std::span<const Reached> throughHubsWithin(int distance) const;
  /// The same, but only from the nodes for which hasChanged() holds.
  std::vector<Reached> belowChanges(int distance) const;
  /// Whether the node or one of its values changed, and not only who reads it.
  bool hasChanged(NodeId node) const;
  /// The values that changed, or whose users did.
  const std::vector<ValueId>& values() const { return values_; }
  /// Those of them that only gained or lost a few of a hub's users. Their producers do not count as changes.
  const std::vector<ValueId>& hubValues() const { return hubValues_; }

 private:
  /// With `hubs`, it stops at them, and returns how far off the nearest is.
  int spread(std::vector<Reached>& reached, int radius, const Hubs* hubs) const;

  const Model& model_;
  int radius_, nearestHub_ = INT32_MAX;
  std::vector<Reached> reached_;
  mutable std::once_flag spreadThroughHubs_;
  mutable std::vector<Reached> throughHubs_;
  std::vector<NodeId> changed_, seeds_;
  std::vector<ValueId> values_, hubValues_;
};

}  // namespace graft
