#pragma once

#include <array>
#include <mutex>
#include <utility>

#include "core/sites/class_baseline.h"

namespace graft {

/// Sorts nodes into classes. Two nodes share one only if all that a search rooted there can see is the same, names and
/// the elements of weights apart. Large models repeat their layers, and one search then serves them all.
class ContextClasses {
 public:
  /// How many nodes upstream the classes of each level look.
  static constexpr std::array reaches{0, 2, 4, 7, 12, widestReach};
  static constexpr size_t widest = reaches.size() - 1;

  explicit ContextClasses(const Model& model) : ContextClasses(model, model.nodes()) {}

  uint32_t of(NodeId node, size_t level = widest) const {
    return keepsClass(node, level) ? classes_[level][node.index] : UINT32_MAX - node.index;
  }
  /// From this level on, most nodes are alone in their class, and further on all are.
  size_t sharedLevels() const { return sharedLevels_; }
  /// Appends numbers that say where `node` stands, seen from `root`. They are the same in like layers.
  void addPlace(NodeId node, NodeId root, std::vector<int64_t>& code) const;

  /// Takes in all edits since the sorting: each node that they set apart is then alone in its class. After false, the
  /// classes must not be used.
  bool follow(const ChangeSet& changes);

 private:
  ContextClasses(const Model& model, const std::vector<NodeId>& nodes);
  bool keepsClass(NodeId node, size_t level) const {
    return node.index < distances_.size() && std::cmp_greater(distances_[node.index], reaches[level]);
  }

  const Model& model_;
  Places places_;
  std::array<std::vector<uint32_t>, reaches.size()> classes_;
  size_t sharedLevels_ = 0;
  std::optional<ClassBaseline> baseline_;
  /// See ClassBaseline::distancesAfter().
  std::vector<uint8_t> distances_;
};

/// A model's ContextClasses, worked out when they are first wanted. Any thread may ask.
class LazyContextClasses {
 public:
  explicit LazyContextClasses(const Model& model) : model_(model) {}
  /// Null while all who asked have had so few searches that making each costs less than sorting the nodes would.
  const ContextClasses* forSearches(size_t count) const;
  /// Must be told of each change of the model, while nobody uses the classes.
  void note(const ChangeSet& changes);

 private:
  const Model& model_;
  mutable std::mutex mutex_;
  /// Since the last change.
  mutable size_t searches_ = 0;
  mutable std::optional<ContextClasses> known_;
  /// What has changed since `known_` was made, and whether that has followed all of it.
  mutable ChangeSet changes_;
  mutable bool isCurrent_ = false;
};

}  // namespace graft
