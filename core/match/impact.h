#pragma once

#include <mutex>
#include <span>

#include "core/graph/footprint.h"
#include "core/match/surroundings.h"

namespace graft {

/// A model's Surroundings, worked out when they are first wanted. Any thread may ask.
class LazySurroundings {
 public:
  explicit LazySurroundings(const Model& model) : model_(model) {}
  /// Null for so few searches that making each costs less than hashing the model would.
  const Surroundings* forSearches(size_t count) const;

 private:
  const Model& model_;
  mutable std::mutex mutex_;
  mutable std::optional<Surroundings> known_;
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
  Impact(const Model& model, const Footprint& footprint, int radius);

  /// Nearest first. Those at distance 0 may be gone.
  std::span<const Reached> within(int distance) const;
  /// Whether the node or one of its values changed, and not only who reads it.
  bool hasChanged(NodeId node) const;
  /// The values that changed, or whose users did.
  const std::vector<ValueId>& values() const { return values_; }
  /// Those of them that only gained or lost a few of a crowd of users. Their producers do not count as changes.
  const std::vector<ValueId>& crowded() const { return crowded_; }

 private:
  std::vector<Reached> reached_;
  std::vector<NodeId> changed_;
  std::vector<ValueId> values_, crowded_;
};

}  // namespace graft
