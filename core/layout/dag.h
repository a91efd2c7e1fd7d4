// Acyclic graphs over plain indices, and the ways in which pictures group and order them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace graft {

constexpr uint32_t noIndex = UINT32_MAX;

/// Many short lists of indices in one block of memory.
class Lists {
 public:
  /// List `k` holds each `i` whose `keys[i]` is `k`, in ascending order. A key of noIndex is in none.
  static Lists byKey(std::span<const uint32_t> keys, size_t count);

  size_t size() const { return starts_.size() - 1; }
  std::span<const uint32_t> operator[](size_t list) const { return between(list, list + 1); }
  /// The lists from `first` up to `end`, as one.
  std::span<const uint32_t> between(size_t first, size_t end) const {
    return std::span(items_).subspan(starts_[first], starts_[end] - starts_[first]);
  }
  std::span<const uint32_t> all() const { return items_; }

  /// Adds to the list that the next close() ends.
  void add(uint32_t item) { items_.push_back(item); }
  void add(std::span<const uint32_t> items) { items_.insert(items_.end(), items.begin(), items.end()); }
  void close() { starts_.push_back(static_cast<uint32_t>(items_.size())); }

 private:
  std::vector<uint32_t> items_, starts_{0};
};

/// For each vertex, those that it reads. They all have lower indices.
using Dag = Lists;

/// For each vertex, those that read it.
Lists readersIn(const Dag& dag);

/// Makes graphs of parts of one large graph, at a cost that follows the size of the part.
class Quotients {
 public:
  explicit Quotients(const Dag& whole) : whole_(whole), owners_(whole.size(), noIndex) {}

  /// A vertex for each group, and none for what is in no group. A group may only read earlier ones.
  Dag of(const Lists& groups);
  /// The same for groups of one.
  Dag of(std::span<const uint32_t> vertices);

 private:
  const Dag& whole_;
  std::vector<uint32_t> owners_;
};

/// Puts the vertices with one key into one group; into several, where one would lie on a cycle. A key of noIndex stays
/// alone. Groups follow all that they read, each branch in one piece, and a short branch just before its reader.
Lists grouped(const Dag& dag, std::span<const uint32_t> keys);

/// The path with the largest sum of weights, from its start.
std::vector<uint32_t> heaviestPath(const Dag& dag, std::span<const float> weights);

}  // namespace graft
