// Each pair proposes the unpaired nodes that lie near it on both sides, which carries the pairing across what was
// rewritten. The best proposal is taken, and makes proposals in turn.
#include <queue>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/diff/pairing.h"
#include "core/ops/traits.h"

namespace graft::diff {
namespace {

/// What speaks for and against a pair.
namespace points {
constexpr float sameName = 6;
constexpr float sameWeights = 4;
constexpr float sameNeighbour = 3;
constexpr float sameUpstream = 3;
constexpr float sameWeightsRearranged = 4;
constexpr float sameWeightShape = 2.5F;
constexpr float sameNodeName = 2;
constexpr float sameSurroundings = 2;
constexpr float sameLocal = 1.5F;
constexpr float sameAncestor = 1.5F;
constexpr float sameDetail = 1;
constexpr float nearestOfItsKind = 0.75F;
constexpr float eachStepAway = -0.125F;
constexpr float eachRivalPassed = -0.25F;
constexpr float otherArity = -1.5F;
/// Scaling by a constant and gating by a value are the same operator, and little else.
constexpr float otherArithmetic = -4;
constexpr float otherNeighbour = -2.5F;
constexpr float otherType = -3;
constexpr float outOfOrder = -4;
constexpr float needed = 1.5F;
/// A proposal whose rival is within `closeCall` waits as if it had `delay` fewer points, for evidence to come.
constexpr float closeCall = 0.8F;
constexpr float delay = 5;
}  // namespace points

/// A value with more readers says little about any one of them.
constexpr size_t mostReaders = 12;
constexpr size_t mostReached = 32;

template <class Item>
std::span<const Item> few(const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), mostReaders));
}

bool isComputed(const Port& port) { return port.from != nobody; }
ptrdiff_t computedInputsOf(const Vertex& vertex) { return std::ranges::count_if(few(vertex.ports), isComputed); }

class Grower {
 public:
  explicit Grower(Pairing& pairing)
      : pairing_(pairing),
        before_(pairing.before),
        after_(pairing.after),
        namesakesOfBefore_(namesakesOf(before_, after_)),
        namesakesOfAfter_(namesakesOf(after_, before_)) {}

  void run(const std::stop_token& stop) {
    proposeNamesakes();
    proposeEqualNodes();
    // The sure ones among those come first: what they pair need not be searched through.
    takeProposals(false, stop);
    takeProposals(true, stop);
  }

 private:
  struct Proposal {
    float score;
    /// Among equals the newest comes first, so that one branch is finished before its twin is begun.
    uint32_t age;
    /// The part of the score that comes from how the two were found.
    float bonus;
    Index a, b;
    bool waits = false;

    float urgency() const { return score - (waits ? points::delay : 0); }
    bool operator<(const Proposal& other) const {
      return std::pair(urgency(), age) < std::pair(other.urgency(), other.age);
    }
  };
  struct Reached {
    Index vertex;
    int steps;
  };

  /// For each unpaired vertex, the one of the other half that makes a value of its name, as far as names hold.
  std::vector<Index> namesakesOf(const Half& half, const Half& other) const {
    std::vector<Index> namesakes(half.outline.size(), nobody);
    for (Index i = 0; pairing_.namesHold && i < half.outline.size(); ++i) {
      if (!half.isPaired(i) && half.makerOf(half[i].name) == i) namesakes[i] = other.makerOf(half[i].name);
    }
    return namesakes;
  }

  void takeProposals(bool goesOut, const std::stop_token& stop) {
    for (size_t next = 0;;) {
      for (; goesOut && next < pairing_.paired.size(); ++next) proposeAround(pairing_.paired[next]);
      throwIfStopped(stop);
      if (queue_.empty() || (!goesOut && queue_.top().score < points::sameName + points::needed)) return;
      const Proposal best = queue_.top();
      queue_.pop();
      if (!pairing_.canPair(best.a, best.b)) continue;
      if (const float now = likeness(best.a, best.b) + best.bonus; now < best.score) {
        propose({now, 0, best.bonus, best.a, best.b, best.waits});
      } else {
        pairing_.pair(best.a, best.b);
      }
    }
  }

  void propose(Proposal proposal) {
    proposal.age = ++age_;
    if (proposal.score >= points::needed) queue_.push(proposal);
  }

  void proposeAnywhere(Index a, Index b, float bonus) {
    if (b != nobody && pairing_.canPair(a, b)) propose({likeness(a, b) + bonus, 0, bonus, a, b});
  }

  void proposeNamesakes() {
    for (Index a = 0; a < before_.outline.size(); ++a) proposeAnywhere(a, namesakesOfBefore_[a], 0);
  }

  /// The nodes that are the only ones of their kind, wherever they stand.
  void proposeEqualNodes() {
    constexpr float far = 24 * points::eachStepAway;
    const auto loners = [](const Half& half) {
      absl::flat_hash_map<uint64_t, Index> found;
      for (Index i = 0; i < half.outline.size(); ++i) {
        if (half.isPaired(i)) continue;
        if (const auto [entry, isNew] = found.try_emplace(half.keys[i].local, i); !isNew) entry->second = nobody;
      }
      return found;
    };
    const auto ours = loners(before_);
    const auto theirs = loners(after_);
    for (Index a = 0; a < before_.outline.size(); ++a) {
      const auto found = before_.isPaired(a) ? theirs.end() : theirs.find(before_.keys[a].local);
      if (found != theirs.end() && ours.at(found->first) == a) proposeAnywhere(a, found->second, far);
    }
  }

  void proposeAround(Index a) {
    for (const bool forwards : {true, false}) {
      reach(after_, before_.partner[a], forwards, theirs_);
      if (theirs_.empty()) continue;
      reach(before_, a, forwards, ours_);
      for (const Reached& theirs : theirs_) proposePartnersOf(theirs);
    }
  }

  void proposePartnersOf(const Reached& theirs) {
    const uint64_t label = after_.keys[theirs.vertex].label;
    const auto rivals = [&](const Half& half, const std::vector<Reached>& all, int within) {
      return std::ranges::count_if(
          all, [&](const Reached& other) { return other.steps < within && half.keys[other.vertex].label == label; });
    };
    const auto nearerRivals = rivals(after_, theirs_, theirs.steps);
    candidates_.clear();
    for (const Reached& ours : ours_) {
      if (before_.keys[ours.vertex].label != label || !pairing_.canPair(ours.vertex, theirs.vertex)) continue;
      const auto passed = static_cast<float>(nearerRivals + rivals(before_, ours_, ours.steps));
      const float bonus = points::eachStepAway * static_cast<float>(ours.steps + theirs.steps) +
                          (passed == 0 ? points::nearestOfItsKind : passed * points::eachRivalPassed);
      candidates_.emplace_back(likeness(ours.vertex, theirs.vertex) + bonus, 0, bonus, ours.vertex, theirs.vertex);
    }
    if (candidates_.empty()) return;
    std::ranges::stable_sort(candidates_, std::greater(), &Proposal::score);
    const bool isClose = candidates_.size() > 1 && candidates_[0].score - candidates_[1].score < points::closeCall;
    // A neighbour may lose its best partner to its twin, so all of its chances are kept.
    for (size_t i = theirs.steps == 0 ? candidates_.size() : 1; i-- > 0;) {
      candidates_[i].waits = isClose || i > 0;
      propose(candidates_[i]);
    }
  }

  /// The nearest unpaired vertices that lie downstream or upstream, with nothing paired in between.
  static void reach(const Half& half, Index start, bool forwards, std::vector<Reached>& found) {
    found.clear();
    const auto goOn = [&](Index from, int steps) {
      const auto add = [&](Index next) {
        if (next == nobody || half.isPaired(next) || found.size() == mostReached) return;
        if (std::ranges::find(found, next, &Reached::vertex) == found.end()) found.emplace_back(next, steps);
      };
      if (!forwards) {
        for (const Port& port : half[from].ports) add(port.from);
      } else if (half[from].readers.size() <= mostReached) {
        for (const Reader& reader : half[from].readers) add(reader.vertex);
      }
    };
    goOn(start, 0);
    for (size_t next = 0; next < found.size() && found.size() < mostReached; ++next)
      goOn(found[next].vertex, found[next].steps + 1);
  }

  /// Whether a vertex of the second half reads `wanted` in this role, something else that is paired, or neither.
  float pointsForReading(Index reader, uint32_t role, Index wanted) const {
    const auto ports = std::ranges::equal_range(after_[reader].ports, role, {}, &Port::role);
    bool allPaired = !ports.empty();
    for (const Port& port : std::span(ports).first(std::min(ports.size(), mostReaders))) {
      if (port.from == wanted)
        return after_[wanted].readers.size() > mostReaders ? points::sameDetail : points::sameNeighbour;
      allPaired = allPaired && (port.from == nobody || after_.isPaired(port.from));
    }
    return allPaired ? points::otherNeighbour : 0;
  }

  float pointsForNeighbours(Index a, Index b) const {
    float ports = 0;
    for (const Port& port : few(before_[a].ports)) {
      if (port.from != nobody && before_.isPaired(port.from))
        ports += pointsForReading(b, port.role, before_.partner[port.from]);
    }
    float readers = 0;
    for (const Reader& reader : few(before_[a].readers)) {
      if (before_.isPaired(reader.vertex)) readers += pointsForReading(before_.partner[reader.vertex], reader.role, b);
    }
    return ports + std::clamp(readers, points::otherNeighbour, 2 * points::sameNeighbour);
  }

  /// The paired vertex at the top of a chain of unpaired ones that each read one value, if there is one.
  static Index ancestorOf(const Half& half, Index index) {
    constexpr int longestChain = 6;
    for (int steps = 0; steps < longestChain; ++steps) {
      if (computedInputsOf(half[index]) != 1) break;
      index = std::ranges::find_if(half[index].ports, isComputed)->from;
      if (half.isPaired(index)) return index;
    }
    return nobody;
  }

  float pointsForAncestors(Index a, Index b) const {
    const Index ours = ancestorOf(before_, a);
    const Index theirs = ours == nobody ? nobody : ancestorOf(after_, b);
    return theirs == nobody ? 0 : before_.partner[ours] == theirs ? points::sameAncestor : -points::sameAncestor;
  }

  /// Whether `candidate` comes too early or too late for what the other half has in place of the vertex's neighbours.
  bool isOutOfOrder(const Half& half, Index index, Index candidate) const {
    const Half& other = &half == &before_ ? after_ : before_;
    const std::vector<Index>& namesakes = &half == &before_ ? namesakesOfBefore_ : namesakesOfAfter_;
    const auto liesAt = [&](Index neighbour, auto order) {
      const Index standIn = neighbour == nobody        ? nobody
                            : half.isPaired(neighbour) ? half.partner[neighbour]
                                                       : namesakes[neighbour];
      return standIn != nobody && order(other.keys[standIn].depth, other.keys[candidate].depth);
    };
    return liesAt(index, std::less()) ||
           std::ranges::any_of(few(half[index].ports),
                               [&](const Port& port) { return liesAt(port.from, std::greater()); }) ||
           std::ranges::any_of(few(half[index].readers),
                               [&](const Reader& reader) { return liesAt(reader.vertex, std::less()); });
  }

  float likeness(Index a, Index b) const {
    const Vertex& ours = before_[a];
    const Vertex& theirs = after_[b];
    const Keys& x = before_.keys[a];
    const Keys& y = after_.keys[b];
    float score = pointsForNeighbours(a, b) + pointsForAncestors(a, b) - std::abs(x.depth - y.depth);
    const auto add = [&](bool holds, float points) { score += holds ? points : 0; };
    add(x.local == y.local, x.hasWeights ? points::sameWeights : points::sameLocal);
    add(isOutOfOrder(before_, a, b) || isOutOfOrder(after_, b, a), points::outOfOrder);
    add(x.settings == y.settings, x.settings == 0 ? points::sameDetail / 2 : points::sameLocal);
    add(x.local != y.local && x.corners != 0 && x.corners == y.corners, points::sameWeightsRearranged);
    add(x.hasWeights && y.hasWeights, x.weightShapes == y.weightShapes ? points::sameWeightShape : -points::sameDetail);
    add(computedInputsOf(ours) != computedInputsOf(theirs),
        isCommutative(ours.op) ? points::otherArithmetic : points::otherArity);
    add(x.upstream == y.upstream, points::sameUpstream);
    add(x.near == y.near || x.downstream == y.downstream, points::sameSurroundings);
    if (!ours.results.empty() && !theirs.results.empty())
      score += contradict(ours.results[0].type, theirs.results[0].type) ? points::otherType : points::sameDetail;
    add(ours.name == theirs.name, pairing_.namesHold ? points::sameName : -points::eachStepAway);
    add(pairing_.namesHold && !ours.nodeName.empty() && ours.nodeName == theirs.nodeName, points::sameNodeName);
    return score;
  }

  Pairing& pairing_;
  const Half& before_;
  const Half& after_;
  std::vector<Index> namesakesOfBefore_, namesakesOfAfter_;
  std::priority_queue<Proposal> queue_;
  uint32_t age_ = 0;
  std::vector<Reached> ours_, theirs_;
  std::vector<Proposal> candidates_;
};

}  // namespace

void pairByLikeness(Pairing& pairing, const std::stop_token& stop) { Grower(pairing).run(stop); }

}  // namespace graft::diff
