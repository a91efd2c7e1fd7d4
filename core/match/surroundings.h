#pragma once

#include "core/graph/model.h"

namespace graft {

/// For each node, a hash of all that a pattern rooted there can see, names and weights apart. Large models repeat
/// their layers, and a search that found nothing in one need not be made in the others.
class Surroundings {
 public:
  /// How many nodes upstream the hash reaches.
  static constexpr int reach = 20;

  explicit Surroundings(const Model& model);
  size_t of(NodeId node) const { return hashes_[node.index]; }

 private:
  std::vector<size_t> hashes_;
};

}  // namespace graft
