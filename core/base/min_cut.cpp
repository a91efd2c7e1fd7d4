// The chosen items are those on the source's side. The flow is found as by Edmonds and Karp, but each search serves
// all the paths to the sink that its tree has.
#include "core/base/min_cut.h"

#include <algorithm>
#include <utility>

namespace graft {
namespace {

constexpr int64_t unlimited = INT64_MAX / 2;

}  // namespace

MinCut::MinCut(size_t items) : source_(items), sink_(items + 1), lastLeaving_(items + 2, never) {}

size_t MinCut::addVertex() {
  lastLeaving_.push_back(never);
  return lastLeaving_.size() - 1;
}

void MinCut::addEdge(size_t from, size_t to, int64_t capacity) {
  edges_.push_back({to, capacity, std::exchange(lastLeaving_[from], edges_.size())});
  edges_.push_back({from, 0, std::exchange(lastLeaving_[to], edges_.size())});
}

void MinCut::chargeIfAnyChosen(std::span<const size_t> group, int64_t cost) {
  const size_t any = addVertex();
  addEdge(any, sink_, cost);
  for (const size_t item : group) {
    if (item != never) addEdge(item, any, unlimited);
  }
}

void MinCut::chargeIfAnyLeft(std::span<const size_t> group, int64_t cost) {
  if (std::ranges::find(group, never) != group.end()) return;  // Every choice pays.
  const size_t all = addVertex();
  addEdge(source_, all, cost);
  for (const size_t item : group) addEdge(all, item, unlimited);
}

std::vector<size_t> MinCut::search() const {
  std::vector<size_t> via(lastLeaving_.size(), never);
  std::vector<size_t> queue;
  queue.reserve(via.size());
  queue.push_back(source_);
  for (size_t next = 0; next < queue.size(); ++next) {
    for (size_t index = lastLeaving_[queue[next]]; index != never; index = edges_[index].earlier) {
      const Edge& edge = edges_[index];
      if (edge.room == 0 || edge.to == source_ || via[edge.to] != never) continue;
      via[edge.to] = index;
      if (edge.to != sink_) queue.push_back(edge.to);
    }
  }
  return via;
}

std::vector<bool> MinCut::solve() && {
  std::vector<size_t> via = search();
  for (; via[sink_] != never; via = search()) {
    for (size_t back = lastLeaving_[sink_]; back != never; back = edges_[back].earlier) {
      if (via[edges_[back].to] == never) continue;
      via[sink_] = back ^ 1U;
      int64_t flow = unlimited;
      for (size_t at = sink_; at != source_; at = edges_[via[at] ^ 1U].to) flow = std::min(flow, edges_[via[at]].room);
      for (size_t at = sink_; at != source_ && flow > 0; at = edges_[via[at] ^ 1U].to) {
        edges_[via[at]].room -= flow;
        edges_[via[at] ^ 1U].room += flow;
      }
    }
  }
  std::vector<bool> chosen(source_);
  for (size_t item = 0; item < chosen.size(); ++item) chosen[item] = via[item] != never;
  return chosen;
}

}  // namespace graft
