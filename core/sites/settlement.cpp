#include "core/sites/settlement.h"

#include "core/base/algorithm.h"

namespace graft {
namespace {

bool shareACause(const Site& a, const Site& b) {
  return std::ranges::find_first_of(a.differences, b.differences, {}, &Difference::cause, &Difference::cause) !=
         a.differences.end();
}

/// Whether doing `ours` also does `theirs`.
bool implies(const Remedy& ours, const Remedy& theirs) {
  if (theirs.kind == Remedy::Kind::Steps)
    return std::ranges::all_of(theirs.steps, [&](const Remedy& step) { return implies(ours, step); });
  if (ours.kind == Remedy::Kind::Steps)
    return std::ranges::any_of(ours.steps, [&](const Remedy& step) { return implies(step, theirs); });
  return ours.kind == theirs.kind && ours.opset >= theirs.opset && ours.name == theirs.name && ours.span == theirs.span;
}

bool isFault(const Difference& difference) { return difference.kind != DifferenceKind::Opset; }

}  // namespace

bool isClose(const Site& site) { return std::ranges::count_if(site.differences, isFault) <= 2; }

Settlement::Settlement(const Lineage& lineage, const std::vector<FindingsPtr>& left) : lineage_(lineage) {
  for (const FindingsPtr& findings : left) {
    for (size_t i = 0; i < findings->nearMisses.size(); ++i) {
      const SitePtr& site = findings->nearMisses.share(i);
      for (const NodeId node : site->nodes) leftAt_[node].push_back({findings->rule, site});
    }
  }
}

IncrementalMatcher::RuleSite Settlement::successorOf(const Rule& rule, const Site& site) const {
  const NodeId root = lineage_.survivorOf(site.root);
  const auto here = leftAt_.find(root);
  if (here == leftAt_.end()) return {};
  const std::vector<NodeId> survivors = mapped(site.nodes, [&](NodeId node) { return lineage_.survivorOf(node); });
  IncrementalMatcher::RuleSite best{};
  for (const auto& left : here->second) {
    const std::vector<NodeId>& nodes = left.site->nodes;
    const size_t common = std::ranges::count_if(nodes, [&](NodeId node) { return contains(survivors, node); });
    const bool isSameRule = left.rule->name == rule.name;
    if (isSameRule && left.site->root == root) return left;
    if ((left.site->root == root || 2 * common > nodes.size()) && (isSameRule || shareACause(site, *left.site)))
      best = left;
  }
  return best;
}

std::string Settlement::takerOf(const Rule& rule, const Site& site) const {
  if (contains(mapped(lineage_.removalsOf(site.root), &Edit::rule), rule.name)) return rule.name;
  std::vector<const Edit*> takers = mapped(site.nodes, [&](NodeId node) { return lineage_.takerOf(node); });
  std::erase(takers, nullptr);
  // A fault that outlasts the rewrites around it still keeps the site from being fused, though it has stopped being a
  // near miss. That does not go for a pair of nodes, or for a site with so many faults that it only looked like one.
  const auto outlasts = [&](const Difference& difference) {
    return isFault(difference) && !lineage_.takerOf(difference.node) &&
           !(difference.other && lineage_.takerOf(difference.other));
  };
  if (site.nodes.size() > 2 && isClose(site) &&
      (2 * takers.size() < site.nodes.size() || std::ranges::any_of(site.differences, outlasts)))
    return {};
  // They may have been made anew, with the same operators.
  for (size_t i = 0; i < site.nodes.size() && takers.empty(); ++i) takers = lineage_.removalsOf(site.nodes[i]);
  if (takers.empty()) return {};
  // The one that takes the most, and of several the last, which is nearest to the root.
  return (*std::ranges::max_element(takers.rbegin(), takers.rend(), {},
                                    [&](const Edit* edit) { return std::ranges::count(takers, edit); }))
      ->rule;
}

void markOutranked(std::span<const std::pair<const Rule*, Site*>> misses) {
  using Claims = absl::flat_hash_map<NodeId, std::vector<const Remedy*>>;
  Claims held;
  Claims removed;
  for (const auto& [rule, site] : misses) {
    site->isOutranked = site->isSettled() && site->settledBy != rule->name;
    const auto cure = std::ranges::find_if(site->remedies, &Remedy::completes);
    if (site->isSettled() || cure == site->remedies.end() || site->removed.empty()) continue;
    const auto meets = [&](const Claims& claims, const std::vector<NodeId>& nodes) {
      return std::ranges::any_of(nodes, [&](NodeId node) {
        const auto found = claims.find(node);
        return found != claims.end() &&
               std::ranges::any_of(found->second, [&](const Remedy* theirs) { return implies(*cure, *theirs); });
      });
    };
    site->isOutranked = meets(removed, site->nodes) || meets(held, site->removed);
    if (site->isOutranked) continue;
    for (const NodeId node : site->nodes) held[node].push_back(&*cure);
    for (const NodeId node : site->removed) removed[node].push_back(&*cure);
  }
}

}  // namespace graft
