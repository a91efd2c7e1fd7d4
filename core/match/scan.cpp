#include "core/match/scan.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/closeness.h"
#include "core/match/matcher.h"

namespace graft {
namespace {

std::vector<NodeId> nodesWith(const Model& model, const std::vector<Op>& ops) {
  std::vector<NodeId> nodes;
  for (const Op op : ops)
    std::ranges::copy_if(model.everWith(op), std::back_inserter(nodes), [&](NodeId id) { return model[id].alive; });
  return nodes;
}

size_t frequency(const Model& model, const std::vector<Op>& ops) {
  size_t count = 0;
  for (const Op op : ops) count += model.everWith(op).size();
  return count;
}

/// `nodes`, and those up to `depth` steps away that `passes` accepts: towards consumers, and on request producers.
template <class Test>
std::vector<NodeId> spread(const Model& model, std::vector<NodeId> nodes, int depth, bool alsoUpwards, Test passes) {
  sortUnique(nodes);
  if (depth <= 0) return nodes;
  absl::flat_hash_set<NodeId> seen(nodes.begin(), nodes.end());
  std::unordered_set<ValueId> seenInputs;
  for (size_t begin = 0, end = nodes.size(); depth-- > 0 && begin < end; begin = std::exchange(end, nodes.size())) {
    for (size_t i = begin; i < end; ++i) {
      const Node& node = model[nodes[i]];
      const auto visit = [&](NodeId other) {
        if (other && model[other].graph == node.graph && passes(model[other].op) && seen.insert(other).second)
          nodes.push_back(other);
      };
      const auto visitUsers = [&](ValueId value) {
        for (const Use& use : model[value].uses) visit(use.node);
      };
      for (const ValueId output : node.outputs) {
        if (output) visitUsers(output);
      }
      for (const ValueId input : alsoUpwards ? std::span(node.inputs) : std::span<const ValueId>()) {
        if (!input || model[input].constant || !seenInputs.insert(input).second) continue;
        visit(model[input].producer);
        visitUsers(input);
      }
    }
  }
  return nodes;
}

std::vector<NodeId> onlyRoots(const Model& model, const Rule& rule, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return !contains(rule.root().rootOps, model[id].op); });
  model.sortNodes(nodes);
  return nodes;
}

std::vector<Landmark> rarestFirst(const Model& model, const Rule& rule) {
  std::vector<Landmark> landmarks = rule.landmarks;
  std::ranges::stable_sort(landmarks, {}, [&](const Landmark& landmark) { return frequency(model, landmark.ops); });
  return landmarks;
}

/// Up to k nodes of a near miss may have another operator, so one of any k + 1 is there as the rule has it.
std::vector<NodeId> nearRoots(const Model& model, const Rule& rule) {
  const size_t changes = operatorBudget(rule);
  std::vector<Landmark> landmarks = rarestFirst(model, rule);
  if (landmarks.size() > changes && frequency(model, landmarks[changes].ops) == 0) return {};
  if (changes == 0) return onlyRoots(model, rule, nodesWith(model, rule.root().rootOps));
  if (landmarks.size() > changes) {
    landmarks.resize(changes + 1);
  } else {
    landmarks = {{rule.ops, rule.depth - 1}};
  }
  // Around a common operator, nearly every node would be reached anyway.
  constexpr size_t commonShare = 16;
  if (frequency(model, landmarks.back().ops) * commonShare > model.nodeCount()) {
    std::vector<NodeId> all = model.nodes();
    std::erase_if(all, [&](NodeId id) { return model[id].isConstant(); });
    return all;
  }
  std::vector<NodeId> roots;
  for (const Landmark& landmark : landmarks) {
    const int reach = landmark.depth + (landmark.depth > 0 ? differenceBudget(rule) : 0);
    append(roots, spread(model, nodesWith(model, landmark.ops), reach, false, [](Op) { return true; }));
  }
  sortUnique(roots);
  model.sortNodes(roots);
  return roots;
}

/// Remembers the nodes of the sites taken so far.
class Claims {
 public:
  /// The most of `nodes` that any one site has.
  size_t largestOverlap(const std::vector<NodeId>& nodes) const {
    std::unordered_map<size_t, size_t> shared;
    size_t most = 0;
    for (const NodeId node : nodes) {
      // A node that thousands of sites share says nothing about any of them.
      constexpr size_t mostCompared = 64;
      const auto found = sites_.find(node);
      if (found == sites_.end()) continue;
      for (const size_t site : std::span(found->second).last(std::min(found->second.size(), mostCompared))) {
        most = std::max(most, ++shared[site]);
      }
    }
    return most;
  }
  void add(const std::vector<NodeId>& nodes) {
    for (const NodeId node : nodes) sites_[node].push_back(count_);
    ++count_;
  }

 private:
  std::unordered_map<NodeId, std::vector<size_t>> sites_;
  size_t count_ = 0;
};

std::vector<Site> withoutHidden(const Model& model, std::vector<Site> sites, Claims& claims) {
  std::ranges::stable_sort(sites, std::greater(), [](const Site& site) { return site.nodes.size(); });
  std::vector<Site> kept;
  for (Site& site : sites) {
    if (claims.largestOverlap(site.nodes) == site.nodes.size()) continue;
    claims.add(site.nodes);
    kept.push_back(std::move(site));
  }
  std::ranges::stable_sort(kept, [&](const Site& a, const Site& b) { return model.before(a.root, b.root); });
  return kept;
}

Closeness closenessOf(const Model& model, const Attempt& attempt) {
  return closenessOf(model, *attempt.rule, attempt.nodes, attempt.faults, attempt.agreements);
}

bool differsInStructure(const Attempt& attempt) {
  return std::ranges::any_of(attempt.faults,
                             [](const Fault& fault) { return fault.kind <= DifferenceKind::MissingNode; });
}

/// Finds the closest attempt at each root, and keeps one for each place. Of the roots with equal surroundings, the
/// first is searched in full, and tells what to expect of the others.
class NearMissSearch {
 public:
  NearMissSearch(const Model& model, const Rule& rule, Matcher& matcher, const Surroundings* surroundings,
                 std::stop_token stop)
      : model_(model), rule_(rule), matcher_(matcher), surroundings_(surroundings), stop_(std::move(stop)) {}

  std::vector<Site> run(const std::vector<NodeId>& roots, Claims& claims) {
    std::vector<std::pair<NodeId, Kin*>> promising;
    for (const NodeId root : roots) {
      if (Kin* kin = kinOf(root)) promising.emplace_back(root, kin);
    }
    std::ranges::stable_sort(
        promising, [](const auto& a, const auto& b) { return a.second->closeness.closerThan(b.second->closeness); });
    std::vector<Site> sites;
    for (const auto& [root, kin] : promising) {
      throwIfStopped(stop_);
      if (kin->wasAnotherView && touchesClaimed(root, claims)) continue;
      const int budget = std::min(kin->closeness.differences - kin->laterFaults, differenceBudget(rule_));
      const std::optional<Attempt> attempt =
          kin->first.root == root ? kin->first : matcher_.nearest(root, {.budget = budget});
      if (!attempt || attempt->faults.empty()) continue;
      // Another view of a site that is already listed shares most of its nodes. Two users of one node share fewer.
      const std::vector<NodeId> nodes = attempt->nodeIds(model_);
      const size_t overlap = claims.largestOverlap(nodes);
      kin->wasAnotherView = overlap == nodes.size() || (differsInStructure(*attempt) && 2 * overlap >= nodes.size());
      if (kin->wasAnotherView) continue;
      claims.add(nodes);
      sites.push_back(describe(model_, *attempt));
    }
    return sites;
  }

 private:
  struct Kin {
    Attempt first;
    Closeness closeness;
    /// Differences that the search of the pattern does not count against its budget.
    int laterFaults = 0;
    bool wasAnotherView = false;
  };

  /// Null where nothing is to be expected.
  Kin* kinOf(NodeId root) {
    const auto [entry, isNew] = kins_.try_emplace(surroundings_ ? surroundings_->of(root) : root.index);
    if (!isNew) return entry->second.get();
    throwIfStopped(stop_);
    std::optional<Attempt> attempt = matcher_.nearest(root, {.budget = differenceBudget(rule_)});
    if (!attempt) return nullptr;
    const Closeness closeness = closenessOf(model_, *attempt);
    const auto later = std::ranges::count_if(attempt->faults, [](const Fault& fault) {
      return fault.kind == DifferenceKind::OtherUse || fault.kind == DifferenceKind::Condition ||
             fault.kind == DifferenceKind::Opset;
    });
    return (entry->second = std::make_unique<Kin>(std::move(*attempt), closeness, static_cast<int>(later))).get();
  }

  /// Whether a listed site has the root, or one of the nodes just above it.
  bool touchesClaimed(NodeId root, const Claims& claims) const {
    constexpr size_t mostVisited = 16;
    std::vector<NodeId> near{root};
    for (size_t i = 0; i < near.size() && near.size() < mostVisited; ++i) {
      for (const ValueId input : model_[near[i]].inputs) {
        if (input && model_[input].producer) near.push_back(model_[input].producer);
      }
    }
    return claims.largestOverlap(near) > 0;
  }

  const Model& model_;
  const Rule& rule_;
  Matcher& matcher_;
  const Surroundings* surroundings_;
  std::stop_token stop_;
  absl::flat_hash_map<size_t, std::unique_ptr<Kin>> kins_;
};

}  // namespace

std::vector<NodeId> possibleRoots(const Model& model, const Rule& rule) {
  // Walking down from a landmark costs more for each node than a failed attempt at a root does.
  constexpr size_t walkCost = 4;
  const std::vector<Landmark> landmarks = rarestFirst(model, rule);
  if (landmarks.empty() || frequency(model, landmarks[0].ops) * walkCost >= frequency(model, rule.root().rootOps)) {
    return onlyRoots(model, rule, nodesWith(model, rule.root().rootOps));
  }
  const auto named = [&](Op op) { return contains(rule.ops, op); };
  return onlyRoots(model, rule, spread(model, nodesWith(model, landmarks[0].ops), landmarks[0].depth, false, named));
}

std::vector<NodeId> possibleRootsNear(const Model& model, const Rule& rule, std::vector<NodeId> touched) {
  const auto named = [&](Op op) { return contains(rule.ops, op); };
  const bool alsoUpwards = rule.steps.size() > 1;
  return onlyRoots(model, rule, spread(model, std::move(touched), rule.depth - 1, alsoUpwards, named));
}

Scan scan(const Model& model, const Rule& rule, const Surroundings* surroundings, const std::stop_token& stop) {
  Scan result;
  Matcher matcher(model, rule);
  std::unordered_set<NodeId> matchedRoots;
  for (const NodeId root : possibleRoots(model, rule)) {
    throwIfStopped(stop);
    for (const Attempt& attempt : matcher.matches(root)) {
      result.matches.push_back(describe(model, attempt));
      matchedRoots.insert(root);
    }
  }
  Claims claims;
  result.matches = withoutHidden(model, std::move(result.matches), claims);

  if (!rule.quiet) {
    std::vector<NodeId> roots = nearRoots(model, rule);
    std::erase_if(roots, [&](NodeId root) { return matchedRoots.contains(root); });
    const bool seesAll = rule.steps.size() == 1 && rule.depth + differenceBudget(rule) <= Surroundings::reach;
    result.nearMisses = NearMissSearch(model, rule, matcher, seesAll ? surroundings : nullptr, stop).run(roots, claims);
  }
  std::ranges::stable_sort(result.nearMisses, {}, [](const Site& site) { return site.differences.size(); });
  result.gaveUp = matcher.gaveUp();
  return result;
}

Site explain(const Model& model, const Rule& rule, NodeId node) {
  constexpr int widestBudget = 6;
  constexpr size_t mostRoots = 200;
  std::vector<NodeId> roots = spread(model, {node}, rule.depth + 1, rule.steps.size() > 1, [](Op) { return true; });
  roots.resize(std::min(roots.size(), mostRoots));
  Matcher matcher(model, rule);
  std::optional<Attempt> best;
  // The budget widens until an attempt is a true near miss, or the search grows too long to wait for.
  constexpr int64_t stepLimit = 50'000;
  for (int budget = 0; budget <= widestBudget && !matcher.gaveUp(); ++budget) {
    for (const NodeId root : roots) {
      std::optional<Attempt> attempt = matcher.nearest(root, {.budget = budget,
                                                              .anyDistance = true,
                                                              .through = node,
                                                              .stepLimit = budget == 0 ? searchStepLimit : stepLimit});
      if (attempt && (!best || closenessOf(model, *attempt).closerThan(closenessOf(model, *best))))
        best = std::move(attempt);
      if (matcher.gaveUp() && best) break;
    }
    if (best &&
        (closenessOf(model, *best).fits() || (closenessOf(model, *best).plausible && budget >= differenceBudget(rule))))
      break;
  }
  if (best) return describe(model, *best);

  Site site = siteOf(model, {node});
  const std::string wanted = joinWords(mapped(rule.root().rootOps, &Op::name), "or");
  const std::string& found = model[node].op.name();
  const bool changesNothing = contains(rule.root().rootOps, model[node].op) && rule.size == 1;
  const std::string message =
      changesNothing ? "the rewrite would change nothing here; a graph output keeps its name"
                     : fmt::format("nothing around this {} resembles the pattern, which ends in {}", found, wanted);
  site.differences.push_back({changesNothing ? DifferenceKind::Condition : DifferenceKind::Op, node, site.name,
                              rule.root().pattern.span, wanted, found, message, message});
  return site;
}

}  // namespace graft
