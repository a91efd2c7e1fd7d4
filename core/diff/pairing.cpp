// The surest evidence comes first: equal places in equal graphs, then equal surroundings, and last mere likeness.
#include "core/diff/pairing.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"

namespace graft::diff {
namespace {

using Key = uint64_t (*)(const Keys&);

uint64_t byExactPlace(const Keys& keys) { return keys.exact; }
uint64_t bySkeletonAndNear(const Keys& keys) { return mix(keys.skeleton, keys.near); }
uint64_t bySkeletonAndLocal(const Keys& keys) { return mix(keys.skeleton, keys.local); }
uint64_t bySkeleton(const Keys& keys) { return keys.skeleton; }
uint64_t byUpstream(const Keys& keys) { return keys.upstream; }
uint64_t byDownstream(const Keys& keys) { return keys.downstream; }
uint64_t byNear(const Keys& keys) { return keys.near; }
uint64_t byLocal(const Keys& keys) { return keys.local; }

bool isFree(const Half& half, Index index) { return !half.isPaired(index) && half[index].kind == Vertex::Kind::Node; }

/// Pairs nodes whose keys are equal.
class KeyPairer {
 public:
  KeyPairer(Pairing& pairing, Key key) : pairing_(pairing), key_(key) {}

  /// Those that are alone with their key, on both sides.
  void pairUnique() {
    struct Owners {
      Index before = nobody, after = nobody;
      bool contested = false;
    };
    absl::flat_hash_map<uint64_t, Owners> owners;
    for (Index b = 0; b < pairing_.after.outline.size(); ++b) {
      if (!isFree(pairing_.after, b)) continue;
      Owners& entry = owners[key_(pairing_.after.keys[b])];
      entry.contested = std::exchange(entry.after, b) != nobody;
    }
    std::vector<const Owners*> claimed;
    for (Index a = 0; a < pairing_.before.outline.size(); ++a) {
      const auto found = isFree(pairing_.before, a) ? owners.find(key_(pairing_.before.keys[a])) : owners.end();
      if (found == owners.end()) continue;
      if (std::exchange(found->second.before, a) != nobody) found->second.contested = true;
      claimed.push_back(&found->second);
    }
    for (const Owners* entry : claimed) {
      if (!entry->contested && pairing_.canPair(entry->before, entry->after))
        pairing_.pair(entry->before, entry->after);
    }
  }

  /// The neighbours of pairs, where their key and their edge leave no choice.
  void spread() {
    for (; spread_ < pairing_.paired.size(); ++spread_) {
      const Index a = pairing_.paired[spread_];
      collect(pairing_.before, a, ours_);
      if (ours_.empty()) continue;
      collect(pairing_.after, pairing_.before.partner[a], theirs_);
      for (auto first = ours_.begin(); first != ours_.end();) {
        const auto last = std::ranges::upper_bound(first, ours_.end(), first->first, {}, &Neighbour::first);
        const auto others = std::ranges::equal_range(theirs_, first->first, {}, &Neighbour::first);
        if (last - first == 1 && others.size() == 1) {
          if (pairing_.canPair(first->second, others[0].second)) pairing_.pair(first->second, others[0].second);
        } else if (!others.empty()) {
          ties_.emplace_back(mapped(std::span(first, last), &Neighbour::second), mapped(others, &Neighbour::second));
        }
        first = last;
      }
    }
  }

  /// Also where there is a choice. All that follows from one choice is paired before the next is made.
  void spreadThroughTies() {
    for (spread(); !ties_.empty(); spread()) {
      auto& [ours, theirs] = ties_.back();
      while (!ours.empty() && pairing_.before.isPaired(ours.back())) ours.pop_back();
      while (!theirs.empty() && pairing_.after.isPaired(theirs.back())) theirs.pop_back();
      if (ours.empty() || theirs.empty() || !pairing_.canPair(ours.back(), theirs.back())) {
        ties_.pop_back();
        continue;
      }
      const Index namesake = pairing_.after.makerOf(pairing_.before[ours.back()].name);
      const bool fits = namesake != nobody && std::ranges::binary_search(theirs, namesake);
      pairing_.pair(ours.back(), fits && pairing_.canPair(ours.back(), namesake) ? namesake : theirs.back());
    }
  }

  /// The same for parts of the graph that touch no pair.
  void pairIslands() {
    absl::flat_hash_map<uint64_t, size_t> tieOf;
    for (Index a = 0; a < pairing_.before.outline.size(); ++a) {
      if (!isFree(pairing_.before, a)) continue;
      const auto [entry, isNew] = tieOf.try_emplace(key_(pairing_.before.keys[a]), ties_.size());
      (isNew ? ties_.emplace_back() : ties_[entry->second]).first.push_back(a);
    }
    for (Index b = 0; b < pairing_.after.outline.size(); ++b) {
      const auto found = isFree(pairing_.after, b) ? tieOf.find(key_(pairing_.after.keys[b])) : tieOf.end();
      if (found != tieOf.end()) ties_[found->second].second.push_back(b);
    }
    spreadThroughTies();
  }

 private:
  using Neighbour = std::pair<uint64_t, Index>;

  void collect(const Half& half, Index index, std::vector<Neighbour>& into) const {
    into.clear();
    const auto add = [&](Index other, uint64_t role, uint64_t slot) {
      if (other != nobody && isFree(half, other))
        into.emplace_back(mix(key_(half.keys[other]), role << 32U | slot), other);
    };
    for (const Port& port : half[index].ports) add(port.from, port.role, port.slot);
    for (const Reader& reader : half[index].readers) add(reader.vertex, ~reader.role, reader.slot);
    sortUnique(into);
  }

  Pairing& pairing_;
  Key key_;
  size_t spread_ = 0;
  std::vector<Neighbour> ours_, theirs_;
  /// Each list is sorted.
  std::vector<std::pair<std::vector<Index>, std::vector<Index>>> ties_;
};

void pairSameIds(Pairing& pairing) {
  absl::flat_hash_map<NodeId, Index> theirs;
  for (Index b = 0; b < pairing.after.outline.size(); ++b) theirs.emplace(pairing.after[b].node, b);
  for (Index a = 0; a < pairing.before.outline.size(); ++a) {
    const auto found = theirs.find(pairing.before[a].node);
    if (found != theirs.end() && pairing.canPair(a, found->second)) pairing.pair(a, found->second);
  }
}

/// Of the paired nodes whose name both halves have: how many share it with their partner, and how many do not.
struct NameEvidence {
  size_t agreeing = 0, others = 0;

  explicit NameEvidence(const Pairing& pairing) {
    for (const Index a : pairing.paired) {
      const Vertex& vertex = pairing.before[a];
      const Index namesake = vertex.kind == Vertex::Kind::Node ? pairing.after.makerOf(vertex.name) : nobody;
      if (namesake != nobody) ++(namesake == pairing.before.partner[a] ? agreeing : others);
    }
  }
  bool namesHold() const { return others * 4 <= agreeing; }
};

/// Where too few nodes are paired to tell whether names hold, pairs the rest without them to find out.
bool judgeNames(Pairing& pairing, const std::stop_token& stop) {
  constexpr size_t enough = 30;
  const auto isShared = [&](const Vertex& vertex) {
    return vertex.kind == Vertex::Kind::Node && pairing.after.makerOf(vertex.name) != nobody;
  };
  const NameEvidence first(pairing);
  const auto shared = static_cast<size_t>(std::ranges::count_if(pairing.before.outline.vertices, isShared));
  if (first.agreeing + first.others >= std::min(enough, shared)) return first.namesHold();
  const size_t sure = pairing.paired.size();
  pairByLikeness(pairing, stop);
  const bool hold = NameEvidence(pairing).namesHold();
  for (const Index a : std::span(pairing.paired).subspan(sure))
    pairing.after.partner[std::exchange(pairing.before.partner[a], nobody)] = nobody;
  pairing.paired.resize(sure);
  return hold;
}

}  // namespace

bool Pairing::canPair(Index a, Index b) const {
  return isFree(before, a) && isFree(after, b) && before.keys[a].label == after.keys[b].label;
}

void Pairing::pair(Index a, Index b) {
  before.partner[a] = b;
  after.partner[b] = a;
  paired.push_back(a);
  for (const Port& ours : before[a].ports) {
    if (ours.from == nobody || ours.value) continue;
    const auto theirs = std::ranges::lower_bound(after[b].ports, ours.role, {}, &Port::role);
    if (theirs != after[b].ports.end() && theirs->role == ours.role) pair(ours.from, theirs->from);
  }
}

bool contradict(const Type& a, const Type& b) {
  if (a.element != b.element && a.element != DataType::Unknown && b.element != DataType::Unknown) return true;
  const auto mayBeEqual = [](Dim x, Dim y) { return !x.isKnown() || !y.isKnown() || x == y; };
  return a.shape && b.shape && !std::ranges::equal(*a.shape, *b.shape, mayBeEqual);
}

Pairing pairUp(const Outline& before, const Outline& after, bool sameIds, const std::stop_token& stop) {
  Pairing pairing{{before}, {after}};
  const auto stage = [&](std::initializer_list<Key> keys, std::initializer_list<void (KeyPairer::*)()> moves) {
    for (const Key key : keys) {
      throwIfStopped(stop);
      if (pairing.paired.size() == std::min(before.size(), after.size())) return;
      KeyPairer pairer(pairing, key);
      for (const auto move : moves) (pairer.*move)();
    }
  };
  pairInterfaces(pairing);
  if (sameIds) pairSameIds(pairing);

  // Where the two have the same operators and edges, these pair everything.
  stage({byExactPlace, bySkeletonAndNear, bySkeletonAndLocal, bySkeleton},
        {&KeyPairer::pairUnique, &KeyPairer::spread});
  stage({byExactPlace, bySkeletonAndNear, bySkeletonAndLocal, bySkeleton}, {&KeyPairer::spreadThroughTies});
  stage({byExactPlace}, {&KeyPairer::pairIslands});

  stage({byUpstream, byDownstream, byNear}, {&KeyPairer::pairUnique, &KeyPairer::spread});
  pairing.namesHold = sameIds || judgeNames(pairing, stop);
  pairByLikeness(pairing, stop);

  // Likeness does not look at the many readers of one value.
  const size_t paired = pairing.paired.size();
  stage({byNear, byUpstream, byLocal}, {&KeyPairer::spreadThroughTies});
  if (pairing.paired.size() > paired) pairByLikeness(pairing, stop);
  stage({bySkeleton}, {&KeyPairer::pairIslands});
  // Names that say nothing at all must not pass for names that hold.
  const NameEvidence evidence(pairing);
  pairing.namesHold = sameIds || (evidence.namesHold() && evidence.agreeing > 0);
  return pairing;
}

}  // namespace graft::diff
