// Each pair proposes the unpaired nodes that lie near it on both sides, which carries the pairing across what was
// rewritten. The best proposal is taken, and makes proposals in turn.
#include <queue>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/diff/pairing.h"

namespace graft::diff {
namespace {

/// What speaks for and against a pair.
namespace points {
constexpr float sameName = 6;
constexpr float sameWeights = 4;
constexpr float sameNeighbour = 3;
constexpr float sameUpstream = 3;
constexpr float sameNodeName = 2;
constexpr float sameSurroundings = 2;
constexpr float sameLocal = 1.5F;
constexpr float sameDetail = 1;
constexpr float eachStepAway = -0.25F;
constexpr float otherNeighbour = -2.5F;
constexpr float otherType = -3;
constexpr float needed = 1.5F;
}  // namespace points

/// A value with more readers says little about any one of them.
constexpr size_t mostReaders = 12;
constexpr size_t mostReached = 32;

class Grower {
 public:
  explicit Grower(Pairing& pairing) : pairing_(pairing), before_(pairing.before), after_(pairing.after) {}

  void run(const std::stop_token& stop) {
    proposeNamesakes();
    proposeEqualNodes();
    // Those come first: what they pair need not be searched through.
    takeProposals(points::sameName + points::needed, false, stop);
    takeProposals(points::needed, true, stop);
  }

 private:
  struct Proposal {
    float score;
    /// Among equals the newest comes first, so that one branch is finished before its twin is begun.
    uint32_t age;
    float distance;
    Index a, b;
    bool operator<(const Proposal& other) const { return std::tie(score, age) < std::tie(other.score, other.age); }
  };
  struct Reached {
    Index vertex;
    int steps;
  };

  void takeProposals(float least, bool goesOut, const std::stop_token& stop) {
    for (size_t next = 0;;) {
      for (; goesOut && next < pairing_.paired.size(); ++next) proposeAround(pairing_.paired[next]);
      throwIfStopped(stop);
      if (queue_.empty() || queue_.top().score < least) return;
      const Proposal best = queue_.top();
      queue_.pop();
      if (!pairing_.canPair(best.a, best.b)) continue;
      if (const float now = likeness(best.a, best.b) + best.distance; now < best.score) {
        propose({now, 0, best.distance, best.a, best.b});
      } else {
        pairing_.pair(best.a, best.b);
      }
    }
  }

  void propose(Proposal proposal) {
    proposal.age = ++age_;
    if (proposal.score >= points::needed) queue_.push(proposal);
  }

  void proposeAnywhere(Index a, Index b, float distance) {
    if (b != nobody && pairing_.canPair(a, b)) propose({likeness(a, b) + distance, 0, distance, a, b});
  }

  void proposeNamesakes() {
    for (Index a = 0; pairing_.namesHold && a < before_.outline.size(); ++a) {
      if (!before_.isPaired(a)) proposeAnywhere(a, after_.makerOf(before_[a].name), 0);
    }
  }

  /// The nodes that are the only ones of their kind, wherever they stand.
  void proposeEqualNodes() {
    constexpr float far = 12 * points::eachStepAway;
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
      for (const Reached& theirs : theirs_) {
        std::optional<Proposal> best;
        for (const Reached& ours : ours_) {
          if (before_.keys[ours.vertex].label != after_.keys[theirs.vertex].label) continue;
          if (!pairing_.canPair(ours.vertex, theirs.vertex)) continue;
          const float distance = points::eachStepAway * static_cast<float>(ours.steps + theirs.steps);
          const Proposal proposal{likeness(ours.vertex, theirs.vertex) + distance, 0, distance, ours.vertex,
                                  theirs.vertex};
          // A neighbour may lose its best partner to its twin, so all of its chances are kept.
          if (theirs.steps == 0) {
            propose(proposal);
          } else if (!best || *best < proposal) {
            best = proposal;
          }
        }
        if (best) propose(*best);
      }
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
    const auto few = [](const auto& items) { return std::span(items).first(std::min(items.size(), mostReaders)); };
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

  float likeness(Index a, Index b) const {
    const Vertex& ours = before_[a];
    const Vertex& theirs = after_[b];
    const Keys& x = before_.keys[a];
    const Keys& y = after_.keys[b];
    float score = pointsForNeighbours(a, b) - std::abs(x.depth - y.depth);
    const auto add = [&](bool holds, float points) { score += holds ? points : 0; };
    add(x.local == y.local, x.hasWeights ? points::sameWeights : points::sameLocal);
    add(x.settings == y.settings, points::sameDetail);
    add(x.hasWeights && y.hasWeights, x.weightShapes == y.weightShapes ? points::sameDetail : -points::sameDetail);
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
  std::priority_queue<Proposal> queue_;
  uint32_t age_ = 0;
  std::vector<Reached> ours_, theirs_;
};

}  // namespace

void pairByLikeness(Pairing& pairing, const std::stop_token& stop) { Grower(pairing).run(stop); }

}  // namespace graft::diff
