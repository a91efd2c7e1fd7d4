#include "core/rewrite/survey.h"

#include <map>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/scan.h"
#include "core/rewrite/driver.h"

namespace graft {
namespace {

bool hasKind(const Site& site, DifferenceKind first, DifferenceKind last) {
  return std::ranges::any_of(site.differences, [&](const Difference& d) { return d.kind >= first && d.kind <= last; });
}

/// Add, Clip, Mul, Div is a HardSwish, and not a HardSigmoid with a Mul in the way.
void dropOtherRulesSites(std::vector<Findings>& all) {
  std::unordered_multimap<NodeId, const Site*> known;
  for (const Findings& findings : all) {
    for (const auto* sites : {&findings.matches, &findings.nearMisses}) {
      for (const Site& site : *sites) {
        if (!findings.rule->hasRewrite || hasKind(site, DifferenceKind::Op, DifferenceKind::MissingNode)) continue;
        for (const NodeId node : site.nodes) known.emplace(node, &site);
      }
    }
  }
  const auto belongsElsewhere = [&](const Site& miss) {
    if (!hasKind(miss, DifferenceKind::Op, DifferenceKind::MissingNode)) return false;
    const auto [first, last] = known.equal_range(miss.root);
    return std::any_of(first, last, [&](const auto& entry) {
      const Site& other = *entry.second;
      return other.differences.size() <= miss.differences.size() &&
             std::ranges::all_of(miss.nodes, [&](NodeId node) { return contains(other.nodes, node); });
    });
  };
  const auto dropped = mapped(all, [&](const Findings& findings) {
    return mapped(findings.nearMisses,
                  [&](const Site& miss) { return findings.rule->span.source->builtIn && belongsElsewhere(miss); });
  });
  for (size_t i = 0; i < all.size(); ++i) {
    const Site* first = all[i].nearMisses.data();
    std::erase_if(all[i].nearMisses, [&](const Site& miss) { return dropped[i][&miss - first]; });
  }
}

void markRivals(std::vector<Findings>& all) {
  std::unordered_multimap<NodeId, std::pair<const Rule*, Site*>> removers;
  for (Findings& findings : all) {
    for (Site& site : findings.matches) {
      for (const NodeId node : site.removed) removers.emplace(node, std::pair(findings.rule, &site));
    }
  }
  for (Findings& findings : all) {
    for (Site& site : findings.matches) {
      for (const NodeId node : site.removed.empty() ? std::vector<NodeId>() : site.nodes) {
        for (auto [entry, end] = removers.equal_range(node); entry != end; ++entry) {
          const auto [rule, other] = entry->second;
          if (other == &site) continue;
          addOnce(site.rivals, rule->name);
          addOnce(other->rivals, findings.rule->name);
        }
      }
    }
  }
  for (Findings& findings : all) {
    for (Site& site : findings.matches) std::ranges::sort(site.rivals);
  }
}

void groupByCause(Findings& findings) {
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < findings.nearMisses.size(); ++i) {
    const std::string text = join(mapped(findings.nearMisses[i].differences, &Difference::cause), "; ");
    const auto [entry, isNew] = positions.try_emplace(text, findings.causes.size());
    if (isNew) findings.causes.push_back({text});
    findings.causes[entry->second].sites.push_back(i);
  }
  const auto differences = [&](size_t site) -> const auto& { return findings.nearMisses[site].differences; };
  for (Cause& cause : findings.causes) {
    // Where all sites have the same wrong number, say which.
    const auto wording = [&](size_t site) {
      const auto words = [](const Difference& d) {
        return d.kind == DifferenceKind::Constant || d.kind == DifferenceKind::Attribute ? d.message : d.cause;
      };
      return join(mapped(differences(site), words), "; ");
    };
    const std::string exact = wording(cause.sites[0]);
    if (std::ranges::all_of(cause.sites, [&](size_t site) { return wording(site) == exact; })) cause.text = exact;
  }
  std::ranges::stable_sort(findings.causes, {}, [&](const Cause& cause) {
    return std::pair(differences(cause.sites[0]).size(), -std::ssize(cause.sites));
  });
}

void sumUpRemedies(Findings& findings) {
  for (const Site& miss : findings.nearMisses) {
    for (const Remedy& remedy : miss.remedies) {
      if (!remedy.completes) continue;
      auto found = std::ranges::find(findings.advice, remedy, &Advice::remedy);
      if (found == findings.advice.end()) found = findings.advice.insert(found, {remedy});
      ++found->sites;
    }
  }
}

Site closestAt(const Model& model, const Rule& rule, NodeId node) {
  if (!rule.isPass) return explain(model, rule, node);
  for (Site& site : sitesOfPass(model, rule)) {
    if (contains(site.nodes, node)) return std::move(site);
  }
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

std::vector<Findings> survey(Model& model, const Rules& rules, const Rules& helpers, const std::stop_token& stop) {
  std::vector<Findings> all(rules.size());
  const Surroundings surroundings(model);
  forEachInParallel(rules.size(), [&](size_t i) {
    const Rule& rule = *rules[i];
    Scan found = rule.isPass ? Scan{sitesOfPass(model, rule)} : scan(model, rule, &surroundings, stop);
    all[i] = {.rule = &rule,
              .matches = std::move(found.matches),
              .nearMisses = std::move(found.nearMisses),
              .gaveUp = found.gaveUp};
  });
  dropOtherRulesSites(all);
  markRivals(all);
  findRemedies(model, all, helpers, stop);
  for (Findings& findings : all) {
    groupByCause(findings);
    sumUpRemedies(findings);
  }
  return all;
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
