#include "core/sites/scan.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/closeness.h"
#include "core/match/matcher.h"
#include "core/sites/site_source.h"

namespace graft {
namespace {

Closeness closenessOf(const Model& model, const Attempt& attempt) {
  return closenessOf(model, *attempt.rule, attempt.nodes, attempt.faults, attempt.agreements);
}

}  // namespace

Scan scan(const Model& model, const Rule& rule, const LazyContextClasses* classes, const std::stop_token& stop) {
  const std::unique_ptr<SiteSource> source = makePatternSource(model, false);
  Scan result;
  for (const std::shared_ptr<ListedSite>& site : source->findAll(rule, classes, stop).come)
    (site->differences.empty() ? result.matches : result.nearMisses).push_back(std::move(static_cast<Site&>(*site)));
  result.gaveUp = source->gaveUp();
  return result;
}

Site explain(const Model& model, const Rule& rule, NodeId node) {
  constexpr int widestBudget = 6;
  constexpr size_t mostRoots = 200;
  std::vector<NodeId> roots = rootsAround(model, rule, node);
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
  const bool changesNothing = admits(rule.root().rootOps, model[node].op) && rule.size == 1;
  const std::string message =
      changesNothing ? "the rewrite would change nothing here; a graph output keeps its name"
                     : fmt::format("nothing around this {} resembles the pattern, which ends in {}", found, wanted);
  site.differences.push_back({changesNothing ? DifferenceKind::Condition : DifferenceKind::Op, node, site.name,
                              rule.root().pattern.span, wanted, found, message, message});
  return site;
}

}  // namespace graft
