#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace graft {

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  /// The least member of its set.
  uint32_t find(uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void unite(uint32_t a, uint32_t b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    parents_[high] = low;
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace graft
