// The project's fixes and closest attempts.
#include "core/base/algorithm.h"
#include "core/project/project.h"

namespace graft {
namespace {

/// A rule that other rules make way for has no slip there, and needs no closest attempt.
Suggestions suggestionsGiven(const Forecast* forecast, Model& model, const Library& library, const Rule& rule,
                             bool hasMatches, std::vector<const Site*> nearMisses, const Checker& checker) {
  std::erase_if(nearMisses, [&](const Site* site) { return site->settledBy == rule.name; });
  const bool appliesLater = forecast && forecast->applied.contains(rule.name);
  return appliesLater && !hasMatches ? Suggestions()
                                     : suggestionsFor(model, library, rule, hasMatches, nearMisses, checker);
}

}  // namespace

void Project::suggest(Outlook& outlook, const std::vector<std::string>& named, const std::stop_token& stop) {
  // Each takes searches of the whole model, and of a large collection most rules are simply for other models.
  constexpr size_t mostRules = 50;
  size_t wanting = 0;
  for (Findings& findings : outlook.findings) {
    const Rule& rule = *findings.rule;
    if (rule.span.source->builtIn && !contains(named, rule.name)) continue;
    const bool wantsAny = findings.matches.empty() || !findings.causes.empty();
    if (wantsAny && !contains(named, rule.name) && ++wanting > mostRules) continue;
    const auto firstOf = [&](const Cause& cause) -> const Site* { return &findings.nearMisses[cause.sites[0]]; };
    findings.suggestions = std::make_shared<const Suggestions>(
        suggestionsGiven(&outlook.forecast, workspace_.borrowModel(), *rules_.library, rule, !findings.matches.empty(),
                         mapped(findings.causes, firstOf), checker(stop)));
  }
}

Suggestions Project::suggestionsFor(const LiveFindings& findings, const Forecast* forecast,
                                    const std::stop_token& stop) {
  // The findings may have a twin of the rule, whose file the library does not know. Those of no search have no owner.
  const auto rule = std::ranges::find(rules(), findings.rule->name, &Rule::name);
  if (rule == rules().end() || !findings.owner) return {};
  const auto firstOf = [](const LiveCause& cause) -> const Site* { return &cause.sites.front(); };
  return suggestionsGiven(forecast, workspace_.borrowModel(), *rules_.library, **rule, !findings.matches.empty(),
                          mapped(findings.causes, firstOf), checker(stop));
}

std::optional<Fix> Project::fixFor(const Rule& rule, const Site& site, const std::stop_token& stop) {
  if (site.isForecast || site.settledBy == rule.name) return std::nullopt;
  return Fixer(workspace_.borrowModel(), *rules_.library, rule, checker(stop)).fixFor(site);
}

}  // namespace graft
