#include "core/authoring/closest_attempt.h"

#include <absl/hash/hash.h>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/closeness.h"
#include "core/match/matcher.h"
#include "core/sites/scan.h"

namespace graft {
namespace {

/// A few of each kind of node, where the kind is its operator and those a little way above it.
std::vector<NodeId> samplesOf(const Model& model) {
  constexpr int levels = 4;
  constexpr int ofEachKind = 2;
  std::vector<NodeId> nodes = model.nodes();
  std::erase_if(nodes, [&](NodeId id) { return model[id].isConstant() || !firstOutput(model[id]); });
  std::vector<size_t> kinds(model.nodeCapacity());
  for (const NodeId id : nodes) kinds[id.index] = std::hash<std::string>()(model[id].op.name());
  for (int level = 0; level < levels; ++level) {
    const std::vector<size_t> above = kinds;
    for (const NodeId id : nodes) {
      for (const ValueId input : model[id].inputs) {
        const NodeId producer = input ? model[input].producer : NodeId();
        kinds[id.index] = absl::HashOf(kinds[id.index], producer ? above[producer.index] : 0);
      }
    }
  }
  std::unordered_map<size_t, int> seen;
  std::erase_if(nodes, [&](NodeId id) { return ++seen[kinds[id.index]] > ofEachKind; });
  return nodes;
}

/// How many of the rule's operators stand within its reach above a root, which counts once more.
int resemblanceAt(const Model& model, const Rule& rule, NodeId root) {
  constexpr size_t mostNodes = 48;
  std::vector<NodeId> above{root};
  for (size_t next = 0, depth = 1; std::cmp_less(depth, rule.depth); ++depth) {
    for (const size_t end = above.size(); next < end; ++next) {
      for (const ValueId input : model[above[next]].inputs) {
        if (input && !model[input].constant && model[input].producer && above.size() < mostNodes)
          addOnce(above, model[input].producer);
      }
    }
  }
  const std::vector<Op> ops = mapped(above, [&](NodeId id) { return model[id].op; });
  return static_cast<int>(std::ranges::count_if(rule.ops, [&](Op op) { return contains(ops, op); })) +
         (admits(rule.root().rootOps, model[root].op) ? 1 : 0);
}

std::vector<NodeId> likeliestRoots(const Model& model, const Rule& rule) {
  constexpr size_t mostRoots = 100;
  std::vector<std::pair<int, NodeId>> ranked =
      mapped(samplesOf(model), [&](NodeId id) { return std::pair(resemblanceAt(model, rule, id), id); });
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<int, NodeId>::first);
  ranked.resize(std::min(ranked.size(), mostRoots));
  return mapped(ranked, &std::pair<int, NodeId>::second);
}

size_t exactNodesOf(const Attempt& attempt) {
  return std::ranges::count(attempt.nodes, MatchedNode::Role::Exact, &MatchedNode::role);
}

/// The budget widens until an attempt pays for its differences, or the steps are used up.
std::optional<Attempt> closestWhole(const Model& model, const Rule& rule, const std::vector<NodeId>& roots,
                                    const std::stop_token& stop) {
  constexpr int widestBudget = 6;
  constexpr int64_t stepsAtOneRoot = 30'000;
  int64_t stepsLeft = 500'000;
  Matcher matcher(model, rule);
  std::optional<Attempt> best;
  Closeness closest;
  for (int budget = 1; budget <= widestBudget && !(best && closest.support >= closest.penalty && budget > 2);
       ++budget) {
    for (const NodeId root : roots) {
      throwIfStopped(stop);
      if (stepsLeft <= 0) return best;
      auto attempt = matcher.nearest(root, {.budget = budget, .anyDistance = true, .stepLimit = stepsAtOneRoot});
      stepsLeft -= matcher.last().steps;
      if (!attempt || attempt->faults.empty()) continue;
      const Closeness closeness = closenessOf(model, rule, attempt->nodes, attempt->faults, attempt->agreements);
      if (best && !closeness.closerThan(closest)) continue;
      closest = closeness;
      best = std::move(attempt);
    }
  }
  return best;
}

/// The failure of a search for a match before which the most nodes had fitted.
std::optional<Attempt> longestStart(const Model& model, const Rule& rule, const std::vector<NodeId>& roots) {
  constexpr int64_t stepsAtOneRoot = 5'000;
  std::optional<Attempt> best;
  Matcher matcher(model, rule);
  for (const NodeId root : roots) {
    const Observer observer = [&](const TraceEvent& event) {
      // Where the inputs may come in any order, a call that none of them fits is a dead end.
      const bool lacksCall = event.kind == TraceEvent::Kind::DeadEnd;
      if (!event.pattern || !(event.fault || lacksCall) || (best && event.nodes.size() <= exactNodesOf(*best))) return;
      const Fault fault =
          lacksCall ? Fault{DifferenceKind::MissingNode, event.node, event.span, event.pattern} : *event.fault;
      best = Attempt{&rule, root, {event.nodes.begin(), event.nodes.end()}, *event.slots, {fault}};
      if (!contains(best->nodeIds(model), fault.node))
        best->nodes.push_back({fault.node, event.pattern, MatchedNode::Role::OtherOp});
    };
    matcher.match(root, {.observer = &observer, .stepLimit = stepsAtOneRoot});
  }
  return best;
}

std::vector<std::string> absentOperators(const Model& model, const Rule& rule) {
  const auto isPresent = [&](Op op) {
    return std::ranges::any_of(model.everWith(op), [&](NodeId id) { return model[id].alive; });
  };
  std::vector<std::string> absent;
  for (const Landmark& landmark : rule.landmarks) {
    if (std::ranges::none_of(landmark.ops, isPresent))
      addOnce(absent, joinWords(mapped(landmark.ops, &Op::name), "or"));
  }
  return absent;
}

}  // namespace

std::string ClosestAttempt::note() const { return absent.empty() ? "" : "the model has no " + join(absent, ", no "); }

std::optional<ClosestAttempt> closestAttempt(const Model& model, const Rule& rule, const std::stop_token& stop) {
  const std::vector<NodeId> roots = likeliestRoots(model, rule);
  if (roots.empty()) return std::nullopt;
  const std::optional<Attempt> whole = closestWhole(model, rule, roots, stop);
  const std::optional<Attempt> start = longestStart(model, rule, roots);
  const bool isPartial = start && (!whole || exactNodesOf(*start) > exactNodesOf(*whole));
  Site site = isPartial ? describe(model, *start) : whole ? describe(model, *whole) : explain(model, rule, roots[0]);
  if (isPartial) {
    const std::string rest = "the rest of the pattern is too far off to compare";
    site.differences.push_back({DifferenceKind::MissingNode, site.root, site.name, rule.root().pattern.span,
                                "the whole pattern", "a part of it", rest, rest});
  }
  return ClosestAttempt{std::move(site), isPartial, absentOperators(model, rule)};
}

}  // namespace graft
