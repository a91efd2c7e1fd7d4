#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace graft {

/// Chooses some of a number of items at the least cost, by a minimum cut. The item `never` may stand in any group.
class MinCut {
 public:
  static constexpr size_t never = SIZE_MAX;

  explicit MinCut(size_t items);

  void chargeIfAnyChosen(std::span<const size_t> group, int64_t cost);
  void chargeIfAnyLeft(std::span<const size_t> group, int64_t cost);

  /// For each item, whether it is in the smallest of the cheapest choices. So that is empty unless it saves something.
  std::vector<bool> solve() &&;

 private:
  struct Edge {
    size_t to;
    int64_t room;
    /// The edge that leaves the same vertex and was added before it, or `never`.
    size_t earlier;
  };

  size_t addVertex();
  void addEdge(size_t from, size_t to, int64_t capacity);
  /// For each vertex, the edge by which a shortest path with room reaches it from the source, or `never`.
  std::vector<size_t> search() const;

  size_t source_, sink_;
  /// An edge and its reverse differ in the last bit of their index.
  std::vector<Edge> edges_;
  /// For each vertex, the last edge that leaves it, or `never`.
  std::vector<size_t> lastLeaving_;
};

}  // namespace graft
