#pragma once

#include <mutex>
#include <span>

#include "core/graph/change_set.h"
#include "core/sites/context_classes.h"

namespace graft {

/// A model's ContextClasses, worked out when they are first wanted. Any thread may ask.
class LazyContextClasses {
 public:
  explicit LazyContextClasses(const Model& model) : model_(model) {}
  /// Null while all who asked have had so few searches that making each costs less than hashing the model would.
  const ContextClasses* forSearches(size_t count) const;

 private:
  const Model& model_;
  mutable std::mutex mutex_;
  mutable size_t searches_ = 0;
  mutable std::optional<ContextClasses> known_;
};

/// The values that have had a crowd of users at every search so far.
class Hubs {
 public:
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

  /// Nearest first. Those at distance 0 may be gone. It stops at crowds.
  std::span<const Reached> within(int distance) const;
  /// Whether it met a crowd nearer than this.
  bool meetsHubWithin(int distance) const { return nearestHub_ < distance; }
  /// Like within(), but it goes on through crowds, which may take in the whole model.
  std::span<const Reached> throughHubsWithin(int distance) const;
  /// The same, but only from the nodes for which hasChanged() holds.
  std::vector<Reached> belowChanges(int distance) const;
  /// Whether the node or one of its values changed, and not only who reads it.
  bool hasChanged(NodeId node) const;
  /// The values that changed, or whose users did.
  const std::vector<ValueId>& values() const { return values_; }
  /// Those of them that only gained or lost a few of a crowd of users. Their producers do not count as changes.
  const std::vector<ValueId>& hubValues() const { return hubValues_; }

 private:
  /// With `crowds`, it stops at them, and returns how far off the nearest is.
  int spread(std::vector<Reached>& reached, int radius, const Hubs* hubs) const;

  const Model& model_;
  int radius_, nearestHub_ = INT32_MAX;
  std::vector<Reached> reached_;
  mutable std::once_flag spreadThroughHubs_;
  mutable std::vector<Reached> throughHubs_;
  std::vector<NodeId> changed_;
  std::vector<ValueId> values_, hubValues_;
};

}  // namespace graft
