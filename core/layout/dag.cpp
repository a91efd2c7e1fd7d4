#include "core/layout/dag.h"

#include <absl/container/flat_hash_map.h>

#include <numeric>

#include "core/base/algorithm.h"
#include "core/base/assert.h"

namespace graft {
namespace {

/// Schedules a key's vertices together once all that they read from outside is done. Where no key can go, there is a
/// cycle, and the key of the earliest vertex goes with the vertices that are ready.
class Contraction {
 public:
  Contraction(const Dag& dag, std::span<const uint32_t> keys)
      : dag_(dag), readers_(readersIn(dag)), pending_(dag.size()), nextReady_(dag.size()) {
    absl::flat_hash_map<uint32_t, uint32_t> numbers;
    keyOf_.reserve(dag.size());
    for (uint32_t v = 0; v < dag.size(); ++v) {
      const auto fresh = static_cast<uint32_t>(keys_.size());
      keyOf_.push_back(keys[v] == noIndex ? fresh : numbers.try_emplace(keys[v], fresh).first->second);
      if (keyOf_[v] == fresh) keys_.emplace_back();
      pending_[v] = static_cast<uint32_t>(dag[v].size());
      for (const uint32_t source : dag[v]) keys_[keyOf_[v]].awaited += keyOf_[source] != keyOf_[v] ? 1 : 0;
      if (pending_[v] == 0) noteReady(v);
    }
  }

  Lists run() && {
    for (uint32_t key = 0; key < keys_.size(); ++key) {
      if (keys_[key].awaited == 0) free_.push_back(key);
    }
    for (uint32_t earliest = 0; earliest < dag_.size(); ++earliest) {
      for (size_t i = 0; i < free_.size();) schedule(free_[i++]);
      free_.clear();
      if (pending_[earliest] != done) schedule(keyOf_[earliest]);
    }
    return std::move(groups_);
  }

 private:
  static constexpr uint32_t done = noIndex;
  struct Key {
    /// How many reads of other keys' vertices are still open, and the head of the list of its ready vertices.
    uint32_t awaited = 0, ready = noIndex;
  };

  void noteReady(uint32_t v) { nextReady_[v] = std::exchange(keys_[keyOf_[v]].ready, v); }

  void schedule(uint32_t key) {
    members_.clear();
    while (keys_[key].ready != noIndex) {
      const uint32_t v = members_.emplace_back(keys_[key].ready);
      keys_[key].ready = nextReady_[v];
      pending_[v] = done;
      for (const uint32_t reader : readers_[v]) {
        if (--pending_[reader] == 0) noteReady(reader);
        if (keyOf_[reader] != key && --keys_[keyOf_[reader]].awaited == 0) free_.push_back(keyOf_[reader]);
      }
    }
    GRAFT_ASSERT(!members_.empty());
    std::ranges::sort(members_);
    groups_.add(members_);
    groups_.close();
  }

  const Dag& dag_;
  Lists readers_, groups_;
  std::vector<uint32_t> keyOf_, pending_, nextReady_, free_, members_;
  std::vector<Key> keys_;
};

/// From each result upwards, the deepest source first. `places` breaks ties.
std::vector<uint32_t> depthFirstOrder(const Dag& dag, std::span<const uint32_t> places) {
  std::vector<uint32_t> depths(dag.size());
  std::vector<bool> isRead(dag.size());
  for (uint32_t v = 0; v < dag.size(); ++v) {
    for (const uint32_t source : dag[v]) {
      depths[v] = std::max(depths[v], depths[source] + 1);
      isRead[source] = true;
    }
  }
  // The stack's top comes first. A side result is shallow, so it comes soon after its source.
  std::vector<uint32_t> stack;
  for (uint32_t v = 0; v < dag.size(); ++v) {
    if (!isRead[v]) stack.push_back(v);
  }
  std::ranges::sort(stack, std::greater(), [&](uint32_t v) { return std::pair(depths[v], places[v]); });
  enum class State : uint8_t { New, Open, Done };
  std::vector<State> states(dag.size());
  std::vector<uint32_t> order;
  order.reserve(dag.size());
  while (!stack.empty()) {
    const uint32_t v = stack.back();
    if (states[v] != State::New) {
      if (std::exchange(states[v], State::Done) == State::Open) order.push_back(v);
      stack.pop_back();
      continue;
    }
    states[v] = State::Open;
    const auto first = std::ssize(stack);
    for (const uint32_t source : dag[v]) {
      if (states[source] == State::New) stack.push_back(source);
    }
    std::ranges::sort(stack.begin() + first, stack.end(), {},
                      [&](uint32_t source) { return std::pair(depths[source], ~places[source]); });
  }
  return order;
}

}  // namespace

Lists Lists::byKey(std::span<const uint32_t> keys, size_t count) {
  Lists lists;
  lists.starts_.assign(count + 1, 0);
  for (const uint32_t key : keys) {
    if (key != noIndex) ++lists.starts_[key + 1];
  }
  std::partial_sum(lists.starts_.begin(), lists.starts_.end(), lists.starts_.begin());
  lists.items_.resize(lists.starts_.back());
  std::vector<uint32_t> next = lists.starts_;
  for (uint32_t i = 0; i < keys.size(); ++i) {
    if (keys[i] != noIndex) lists.items_[next[keys[i]]++] = i;
  }
  return lists;
}

Lists readersIn(const Dag& dag) {
  std::vector<uint32_t> readerOfEdge;
  readerOfEdge.reserve(dag.all().size());
  for (uint32_t v = 0; v < dag.size(); ++v) readerOfEdge.insert(readerOfEdge.end(), dag[v].size(), v);
  const Lists edges = Lists::byKey(dag.all(), dag.size());
  Lists readers;
  for (uint32_t v = 0; v < dag.size(); ++v) {
    for (const uint32_t edge : edges[v]) readers.add(readerOfEdge[edge]);
    readers.close();
  }
  return readers;
}

Dag Quotients::of(const Lists& groups) {
  Dag dag;
  std::vector<uint32_t> lastReader(groups.size(), noIndex);
  for (uint32_t group = 0; group < groups.size(); ++group) {
    for (const uint32_t member : groups[group]) {
      for (const uint32_t source : whole_[member]) {
        const uint32_t owner = owners_[source];
        if (owner != noIndex && std::exchange(lastReader[owner], group) != group) dag.add(owner);
      }
    }
    dag.close();
    for (const uint32_t member : groups[group]) owners_[member] = group;
  }
  for (const uint32_t member : groups.all()) owners_[member] = noIndex;
  return dag;
}

Dag Quotients::of(std::span<const uint32_t> vertices) {
  Lists singles;
  for (const uint32_t vertex : vertices) {
    singles.add(vertex);
    singles.close();
  }
  return of(singles);
}

Lists grouped(const Dag& dag, std::span<const uint32_t> keys) {
  const Lists groups = Contraction(dag, keys).run();
  std::vector<uint32_t> places(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) places[i] = groups[i][0];
  Lists ordered;
  for (const uint32_t group : depthFirstOrder(Quotients(dag).of(groups), places)) {
    ordered.add(groups[group]);
    ordered.close();
  }
  return ordered;
}

std::vector<uint32_t> heaviestPath(const Dag& dag, std::span<const float> weights) {
  std::vector<double> sums(dag.size());
  std::vector<uint32_t> before(dag.size(), noIndex);
  uint32_t end = noIndex;
  for (uint32_t v = 0; v < dag.size(); ++v) {
    for (const uint32_t source : dag[v]) {
      if (before[v] == noIndex || sums[source] > sums[before[v]]) before[v] = source;
    }
    sums[v] = weights[v] + (before[v] == noIndex ? 0 : sums[before[v]]);
    if (end == noIndex || sums[v] > sums[end]) end = v;
  }
  std::vector<uint32_t> path;
  for (; end != noIndex; end = before[end]) path.push_back(end);
  std::ranges::reverse(path);
  return path;
}

}  // namespace graft
