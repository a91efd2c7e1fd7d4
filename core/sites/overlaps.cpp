#include "core/sites/overlaps.h"

#include "core/base/algorithm.h"

namespace graft {
namespace {

bool comesBefore(const Candidate* a, const Candidate* b) {
  const auto rank = [](const Candidate& c) {
    const auto& [differences, misfit, cost, smallness] = c.key.distance;
    return std::array{c.isMatch() ? 0 : 1, misfit, cost, differences,
                      c.isMatch() ? -static_cast<int32_t>(c.nodes.size()) : smallness};
  };
  const auto order = rank(*a) <=> rank(*b);
  return order != 0 ? order < 0 : a->key < b->key;
}

bool comesAfter(const Candidate* a, const Candidate* b) { return comesBefore(b, a); }

size_t overlapThatHides(const Candidate& candidate) {
  return candidate.differsInStructure ? (candidate.nodes.size() + 1) / 2 : candidate.nodes.size();
}

template <class List>
void eraseOne(List& list, Candidate* candidate) {
  *std::ranges::find(list, candidate) = list.back();
  list.pop_back();
}

}  // namespace

void Overlaps::add(Candidate& candidate) {
  // The least contested nodes make the best probes: a node that thousands of sites share would have them all compared.
  absl::InlinedVector<std::pair<size_t, NodeId>, 16> contest;
  for (const NodeId node : candidate.nodes) {
    const auto found = byNode_.find(node);
    contest.emplace_back(found == byNode_.end() ? 0 : found->second.kept.size() + found->second.probing.size(), node);
  }
  std::ranges::sort(contest);
  for (size_t i = 0; i + overlapThatHides(candidate) <= contest.size(); ++i) {
    candidate.probes.push_back(contest[i].second);
    byNode_[contest[i].second].probing.push_back(&candidate);
  }
  candidate.queued = true;
  added_.push_back(&candidate);
}

void Overlaps::remove(Candidate& candidate) {
  for (const NodeId node : candidate.probes) eraseOne(byNode_[node].probing, &candidate);
  if (!candidate.kept) return;
  for (const NodeId node : candidate.nodes) eraseOne(byNode_[node].kept, &candidate);
  append(vacated_, candidate.nodes);
}

void Overlaps::enqueue(Candidate& candidate) {
  if (std::exchange(candidate.queued, true)) return;
  queue_.push_back(&candidate);
  std::ranges::push_heap(queue_, comesAfter);
}

bool Overlaps::isHidden(const Candidate& candidate) const {
  const auto hides = [&](const Candidate* other) {
    const auto isShared = [&](NodeId node) { return std::ranges::binary_search(other->nodes, node); };
    return comesBefore(other, &candidate) &&
           std::cmp_greater_equal(std::ranges::count_if(candidate.nodes, isShared), overlapThatHides(candidate));
  };
  return std::ranges::any_of(candidate.probes,
                             [&](NodeId node) { return std::ranges::any_of(byNode_.at(node).kept, hides); });
}

void Overlaps::setKept(Candidate& candidate, bool kept) {
  candidate.kept = kept;
  for (const NodeId node : candidate.nodes) {
    AtNode& atNode = byNode_[node];
    kept ? atNode.kept.push_back(&candidate) : eraseOne(atNode.kept, &candidate);
    for (Candidate* other : atNode.probing) {
      if (!other->queued && other->kept == kept && comesBefore(&candidate, other)) enqueue(*other);
    }
  }
}

std::vector<Candidate*> Overlaps::settle() {
  sortUnique(vacated_);
  for (const NodeId node : std::exchange(vacated_, {})) {
    for (Candidate* other : byNode_[node].probing) {
      if (!other->kept) enqueue(*other);
    }
  }
  // Merging the sorted newcomers with the heap is much faster than putting them all into it.
  std::vector<Candidate*> added = std::exchange(added_, {});
  if (!std::ranges::is_sorted(added, comesBefore)) std::ranges::sort(added, comesBefore);
  std::vector<Candidate*> flipped;
  for (auto next = added.begin(); next != added.end() || !queue_.empty();) {
    Candidate* candidate = nullptr;
    if (next != added.end() && (queue_.empty() || comesBefore(*next, queue_.front()))) {
      candidate = *next++;
    } else {
      std::ranges::pop_heap(queue_, comesAfter);
      candidate = queue_.back();
      queue_.pop_back();
    }
    candidate->queued = false;
    if (candidate->kept != isHidden(*candidate)) continue;
    setKept(*candidate, !candidate->kept);
    flipped.push_back(candidate);
  }
  return flipped;
}

}  // namespace graft
