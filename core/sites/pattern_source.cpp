// What is found at a root depends only on what its search read. So after an edit, a root is searched again if the edit
// lies within the reach of its last search, or touches something further off that the search noted.
#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/graph/prefetch.h"
#include "core/graph/queries.h"
#include "core/match/closeness.h"
#include "core/match/dependents.h"
#include "core/match/difference_bound.h"
#include "core/match/impact.h"
#include "core/match/roots.h"
#include "core/sites/root_search.h"

namespace graft {
namespace {

/// The near misses that name the first other user of a hub. No other change to its users concerns them.
class BlockedSites {
 public:
  void add(NodeId root, NodeId producer, NodeId other) { blocked_[producer].push_back({root, other}); }

  /// Forgets the roots that the edits concern, and adds them to `roots`.
  void take(const Model& model, const Impact& impact, std::vector<NodeId>& roots) {
    for (const NodeId node : impact.seeds()) blocked_.erase(node);
    for (const ValueId value : impact.hubValues()) {
      const auto found = blocked_.find(model[value].producer);
      if (found == blocked_.end()) continue;
      NodeId first;
      for (const NodeId node : impact.seeds()) {
        if (model[node].alive && contains(model[node].inputs, value) && (!first || model.before(node, first)))
          first = node;
      }
      std::erase_if(found->second, [&](const Blocked& site) {
        const bool stale = !site.other || impact.hasChanged(site.other) || (first && model.before(first, site.other));
        if (stale) roots.push_back(site.root);
        return stale;
      });
    }
  }

 private:
  struct Blocked {
    NodeId root, other;
  };

  absl::flat_hash_map<NodeId, std::vector<Blocked>> blocked_;
};

class PatternSource : public SiteSource {
 public:
  PatternSource(const Model& model, bool followsEdits) : model_(model), followsEdits_(followsEdits) {}

  SiteChanges findAll(const Rule& rule, const LazyContextClasses* classes, const std::stop_token& stop) override {
    const std::vector<NodeId> near = nearRoots(model_, rule);
    unseenOperators_ = countUnseenOperators(model_, rule);
    triedEveryNearRoot_ =
        mayHaveNearMisses(model_, rule) && (operatorBudget(rule) == 0 || near.size() == model_.nodeCount());
    seeksMatches_ = mayHaveMatches(model_, rule);
    return search(rule, followsEdits_ && seeksMatches_ ? everyRoot(model_, rule) : possibleRoots(model_, rule), near,
                  classes, stop);
  }

  SiteChanges follow(const Rule& rule, const Impact& impact, const LazyContextClasses& classes) override {
    const bool seeksNear = mayHaveNearMisses(model_, rule);
    std::vector<NodeId> roots;
    if (!seeksMatches_ && mayHaveMatches(model_, rule)) {
      seeksMatches_ = true;
      roots = everyRoot(model_, rule);
    }
    if (!seeksMatches_ && !seeksNear) return {};
    const auto mayMatch = [&](NodeId id) { return seeksMatches_ && admits(rule.root().rootOps, model_[id].op); };
    const auto mayBeNear = [&](NodeId id) { return seeksNear && mayBeNearRoot(rule, model_[id]); };
    // Too far from the edits for a match to come or go.
    std::vector<NodeId> near;
    const int radius = seeksNear ? radiusOf(rule) : rule.depth;
    const auto reachAt = [&](NodeId id) { return id.index < reaches_.size() ? reaches_[id.index] : unknownReach; };
    const bool meetsHub = impact.meetsHubWithin(radius);
    const bool concernsHub = meetsHub && touchesReadAboveHub(impact);
    for (const auto& [node, distance] : concernsHub ? impact.throughHubsWithin(radius) : impact.within(radius)) {
      const int reach = reachAt(node);
      if (distance > reach && reach != unknownReach) continue;
      if ((distance <= rule.depth || givenUp_.contains(node)) && mayMatch(node)) {
        roots.push_back(node);
      } else if (mayBeNear(node) && !hasMatch(node)) {
        near.push_back(node);
      }
    }
    // Nobody knows what the search from an untried root would read, so each is tried once.
    if (meetsHub && !concernsHub && seeksNear && !triedEveryNearRoot_) {
      for (const auto& [node, distance] : impact.throughHubsWithin(radius)) {
        if (reachAt(node) == unknownReach && mayBeNear(node)) roots.push_back(node);
      }
    }
    // The bound has ruled out roots for the lack of an operator, without looking where that might come to stand.
    if (const size_t unseen = countUnseenOperators(model_, rule); std::exchange(unseenOperators_, unseen) != unseen) {
      for (uint32_t i = 0; i < reaches_.size(); ++i) {
        if (reaches_[i] != unknownReach) roots.push_back({i});
      }
    }
    dependents_.collect(impact.seeds(), impact.values(), roots);
    dependents_.forget(impact.seeds(), impact.values());
    blocked_.take(model_, impact, roots);
    sortUnique(roots);
    append(near, roots);
    sortUnique(near);

    std::vector<SiteKey> gone;
    for (const NodeId root : near) forget(root, gone);
    std::erase_if(roots, [&](NodeId id) { return !model_[id].alive || !mayMatch(id); });
    std::erase_if(near, [&](NodeId id) { return !model_[id].alive || !mayBeNear(id); });
    SiteChanges changes = search(rule, roots, near, &classes, {});
    append(changes.gone, gone);
    return changes;
  }

  bool gaveUp() const override { return !givenUp_.empty(); }

 private:
  static constexpr int unknownReach = UINT8_MAX;

  SiteChanges search(const Rule& rule, const std::vector<NodeId>& roots, const std::vector<NodeId>& nearRoots,
                     const LazyContextClasses* classes, const std::stop_token& stop) {
    Matcher matcher(model_, rule);
    ReadSet reads;
    // A search for a match is much quicker than one for a near miss.
    const size_t work = nearRoots.size() + roots.size() / 8;
    const ContextClasses* sorted = classes ? classes->forSearches(work) : nullptr;
    RootSearch search(model_, rule, matcher, reads, sorted);
    // A root that shares another's search is mostly not read at all.
    const bool sharesSearches = sorted && sorted->sharedLevels() == ContextClasses::reaches.size();
    const auto mayGoOn = [&](NodeId root) {
      throwIfStopped(stop);
      const bool hasStepsLeft = search.steps() <= ruleStepLimit(model_);
      if (!hasStepsLeft) givenUp_.insert(root);
      return hasStepsLeft;
    };
    for (const NodeId& root : roots) {
      prefetchAhead(model_, roots, root, Visit::Links);
      if (mayGoOn(root)) add(root, search.matchesAt(root), reads);
    }
    if (followsEdits_ && !nearRoots.empty()) reaches_.resize(model_.nodeCapacity(), unknownReach);
    for (const NodeId& root : nearRoots) {
      if (!sharesSearches) prefetchAhead(model_, nearRoots, root, Visit::Links);
      if (byRoot_.contains(root) || !mayGoOn(root)) continue;
      RootSearch::Result found = search.nearMissAt(root);
      if (followsEdits_) reaches_[root.index] = std::min<int>(found.reach, unknownReach);
      add(root, std::move(found), reads);
    }

    SiteChanges changes;
    for (Candidate* candidate : overlaps_.settle()) {
      throwIfStopped(stop);
      if (candidate->listed) changes.gone.push_back(candidate->key);
      std::shared_ptr<ListedSite> site = candidate->kept ? wordsFor(*candidate, matcher, reads) : nullptr;
      candidate->listed = site != nullptr;
      if (site) changes.come.push_back(std::move(site));
    }
    const auto keyOf = [](const std::shared_ptr<ListedSite>& site) -> const SiteKey& { return site->key; };
    if (!std::ranges::is_sorted(changes.come, {}, keyOf)) std::ranges::sort(changes.come, {}, keyOf);
    return changes;
  }

  bool hasMatch(NodeId root) const {
    const auto found = byRoot_.find(root);
    return found != byRoot_.end() && found->second[0]->isMatch();
  }

  bool touchesReadAboveHub(const Impact& impact) const {
    return std::ranges::any_of(impact.within(0), [&](const Impact::Reached& seed) {
      // A pattern itself asks whether a node's further outputs are used.
      const bool shows = impact.hasChanged(seed.node) || model_[seed.node].outputs.size() > 1;
      return (shows ? aboveHub_ : withUsersAboveHub_).contains(seed.node);
    });
  }

  void conclude(NodeId root, bool gaveUp, ReadSet& reads) {
    if (followsEdits_) {
      aboveHub_.insert(reads.aboveHub.begin(), reads.aboveHub.end());
      withUsersAboveHub_.insert(reads.withUsersAboveHub.begin(), reads.withUsersAboveHub.end());
      // A condition has asked for these, which may lie above a hub too.
      for (const ValueId value : reads.nearbyUsers) withUsersAboveHub_.insert(model_[value].producer);
    }
    if (gaveUp) givenUp_.insert(root);
    if (followsEdits_ && !reads.sawOnlyNearby()) dependents_.add(root, reads);
    reads.clear();
  }

  void add(NodeId root, RootSearch::Result found, ReadSet& reads) {
    for (const std::unique_ptr<Candidate>& candidate : found.candidates) overlaps_.add(*candidate);
    if (!found.candidates.empty()) byRoot_[root] = std::move(found.candidates);
    conclude(root, found.gaveUp, reads);
  }

  void forget(NodeId root, std::vector<SiteKey>& gone) {
    givenUp_.erase(root);
    if (root.index < reaches_.size()) reaches_[root.index] = unknownReach;
    const auto entry = byRoot_.extract(root);
    if (!entry) return;
    for (const std::unique_ptr<Candidate>& candidate : entry.mapped()) {
      if (candidate->listed) gone.push_back(candidate->key);
      overlaps_.remove(*candidate);
    }
  }

  std::shared_ptr<ListedSite> wordsFor(Candidate& candidate, Matcher& matcher, ReadSet& reads) {
    if (candidate.site) return std::move(candidate.site);
    const NodeId root = candidate.key.root.node;
    std::optional<Attempt> attempt;
    if (!candidate.isMatch()) {
      attempt = matcher.retrace(root, *candidate.route);
    } else if (std::vector<Attempt> all = matcher.matches(root); candidate.key.ordinal < std::ssize(all)) {
      attempt = std::move(all[candidate.key.ordinal]);
    }
    if (!attempt || attempt->faults.empty() != candidate.isMatch()) return nullptr;
    auto site = std::make_shared<ListedSite>(describe(model_, *attempt), candidate.key);
    for (const Difference& difference : site->differences) {
      if (followsEdits_ && difference.kind == DifferenceKind::OtherUse)
        blocked_.add(root, difference.node, difference.other);
    }
    reads.nodes = std::move(reads.forWords);
    reads.users.clear();
    conclude(root, false, reads);
    return site;
  }

  const Model& model_;
  bool followsEdits_;
  absl::flat_hash_map<NodeId, absl::InlinedVector<std::unique_ptr<Candidate>, 1>> byRoot_;
  Overlaps overlaps_;
  /// By node: how far upstream the last search for a near miss looked.
  std::vector<uint8_t> reaches_;
  Dependents dependents_;
  BlockedSites blocked_;
  /// What any search has read above a hub. That says nothing of the roots that were never tried.
  absl::flat_hash_set<NodeId> aboveHub_, withUsersAboveHub_;
  /// It is set once the model has had all operators that a match needs.
  bool seeksMatches_ = false;
  bool triedEveryNearRoot_ = false;
  size_t unseenOperators_ = 0;
  absl::flat_hash_set<NodeId> givenUp_;
};

}  // namespace

std::unique_ptr<SiteSource> makePatternSource(const Model& model, bool followsEdits) {
  return std::make_unique<PatternSource>(model, followsEdits);
}

int radiusOf(const Rule& rule) { return rule.isPass ? 0 : rule.depth + (rule.quiet ? 0 : differenceBudget(rule)); }

}  // namespace graft
