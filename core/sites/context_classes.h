#pragma once

#include <array>

#include "core/graph/model.h"

namespace graft {

/// For each node, hashes of all that a search rooted there can see, names and weights apart. Large models repeat their
/// layers, and what a search found in one need not be searched for in the others.
class ContextClasses {
 public:
  /// How many nodes upstream the hash of each level reaches.
  static constexpr std::array reaches{0, 2, 4, 7, 12, 20};
  static constexpr size_t widest = reaches.size() - 1;

  explicit ContextClasses(const Model& model);
  size_t of(NodeId node, size_t level = widest) const { return hashes_[level][node.index]; }

 private:
  std::array<std::vector<size_t>, reaches.size()> hashes_;
};

}  // namespace graft
