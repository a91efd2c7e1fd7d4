#include "core/sites/findings.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/sites/incremental_matcher.h"
#include "core/sites/pass_source.h"
#include "core/sites/scan.h"

namespace graft {
namespace {

Site closestAt(const Model& model, const Rule& rule, NodeId node) {
  if (!rule.isPass) return explain(model, rule, node);
  if (std::optional<Site> site = siteOfPassAt(model, rule, node)) return std::move(*site);
  Site site = siteOf(model, {node});
  const std::string message = "this built-in pass has nothing to do here";
  site.differences.push_back(
      {DifferenceKind::Condition, node, site.name, rule.nameSpan, rule.doc, model[node].op.name(), message, message});
  return site;
}

}  // namespace

std::string Advice::text() const {
  return fmt::format("{} after {}", counted(sites, "more site matches", "more sites match"), remedy.text());
}

std::vector<Findings> findSites(Model& model, const Rules& rules, const Rules& helpers, const std::stop_token& stop) {
  return IncrementalMatcher::once(model, rules, helpers, stop);
}

std::vector<Closest> explainAt(Model& model, const Rules& rules, const Rules& helpers, NodeId node,
                               const std::stop_token& stop) {
  std::vector<Findings> all(rules.size());
  forEachInParallel(rules.size(), [&](size_t i) {
    throwIfStopped(stop);
    Site site = closestAt(model, *rules[i], node);
    all[i].rule = rules[i];
    (site.differences.empty() ? all[i].matches : all[i].nearMisses).push_back(std::move(site));
  });
  findRemedies(model, all, helpers, stop);
  auto result = mapped(all, [](const Findings& findings) {
    return Closest{findings.rule, findings.matches.empty() ? findings.nearMisses[0] : findings.matches[0]};
  });
  std::ranges::stable_sort(result, {}, [](const Closest& closest) {
    return std::pair(!closest.site.differences.empty(), -closest.site.resemblance);
  });
  return result;
}

}  // namespace graft
