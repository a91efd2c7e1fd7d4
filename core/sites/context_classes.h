#pragma once

#include <array>
#include <mutex>

#include "core/graph/model.h"

namespace graft {

/// Sorts nodes into classes. Two nodes share one only if all that a search rooted there can see is the same, names and
/// the elements of weights apart. Large models repeat their layers, and one search then serves them all.
class ContextClasses {
 public:
  /// How many nodes upstream the classes of each level look.
  static constexpr std::array reaches{0, 2, 4, 7, 12, 20};
  static constexpr size_t widest = reaches.size() - 1;

  explicit ContextClasses(const Model& model);
  uint32_t of(NodeId node, size_t level = widest) const { return classes_[level][node.index]; }
  /// From this level on, most nodes are alone in their class, and further on all are.
  size_t sharedLevels() const { return sharedLevels_; }
  /// Appends numbers that say where `node` stands, seen from `root`. They are the same in like layers.
  void addPlace(NodeId node, NodeId root, std::vector<int64_t>& code) const;

  /// How nodes and values are told apart.
  struct Places {
    /// By node: how many nodes other than Constant come before it.
    std::vector<int64_t> ranks;
    /// By node: it stands far from its one reader, or feeds only such a node. The path to it then says which it is.
    std::vector<bool> isDetached;
    /// By value: it is read from far off, or lies within reach above such a value. Its id then says which it is.
    std::vector<bool> isShared;
  };

 private:
  const Model& model_;
  Places places_;
  std::array<std::vector<uint32_t>, reaches.size()> classes_;
  size_t sharedLevels_ = 0;
};

/// A model's ContextClasses, worked out when they are first wanted. Any thread may ask.
class LazyContextClasses {
 public:
  explicit LazyContextClasses(const Model& model) : model_(model) {}
  /// Null while all who asked have had so few searches that making each costs less than sorting the nodes would.
  const ContextClasses* forSearches(size_t count) const;

 private:
  const Model& model_;
  mutable std::mutex mutex_;
  mutable size_t searches_ = 0;
  mutable std::optional<ContextClasses> known_;
};

}  // namespace graft
