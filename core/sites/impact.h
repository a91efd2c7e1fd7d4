#pragma once

#include <mutex>
#include <span>

#include "core/graph/footprint.h"
#include "core/sites/context_classes.h"

namespace graft {

/// A model's Surroundings, worked out when they are first wanted. Any thread may ask.
class LazySurroundings {
 public:
  explicit LazySurroundings(const Model& model) : model_(model) {}
  /// Null while all who asked have had so few searches that making each costs less than hashing the model would.
  const Surroundings* forSearches(size_t count) const;

 private:
  const Model& model_;
  mutable std::mutex mutex_;
  mutable size_t searches_ = 0;
  mutable std::optional<Surroundings> known_;
};

/// The values that have had a crowd of users at every search so far.
class Crowds {
 public:
  explicit Crowds(const Model& model);
  /// Drops those that the edits have thinned out.
  void follow(const Model& model, const Footprint& footprint);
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
  Impact(const Model& model, const Footprint& footprint, const Crowds& crowds, int radius);

  /// Nearest first. Those at distance 0 may be gone. It stops at crowds.
  std::span<const Reached> within(int distance) const;
  /// Whether it met a crowd nearer than this.
  bool meetsCrowdWithin(int distance) const { return nearestCrowd_ < distance; }
  /// Like within(), but it goes on through crowds, which may take in the whole model.
  std::span<const Reached> throughCrowdsWithin(int distance) const;
  /// The same, but only from the nodes for which hasChanged() holds.
  std::vector<Reached> belowChanges(int distance) const;
  /// Whether the node or one of its values changed, and not only who reads it.
  bool hasChanged(NodeId node) const;
  /// The values that changed, or whose users did.
  const std::vector<ValueId>& values() const { return values_; }
  /// Those of them that only gained or lost a few of a crowd of users. Their producers do not count as changes.
  const std::vector<ValueId>& crowded() const { return crowded_; }

 private:
  /// With `crowds`, it stops at them, and returns how far off the nearest is.
  int spread(std::vector<Reached>& reached, int radius, const Crowds* crowds) const;

  const Model& model_;
  int radius_, nearestCrowd_ = INT32_MAX;
  std::vector<Reached> reached_;
  mutable std::once_flag spreadThroughCrowds_;
  mutable std::vector<Reached> throughCrowds_;
  std::vector<NodeId> changed_;
  std::vector<ValueId> values_, crowded_;
};

}  // namespace graft
