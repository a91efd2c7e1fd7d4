#include "app/cli/opening.h"
#include "app/cli/report_flag.h"
#include "app/cli/suggestions.h"
#include "app/cli/target_flag.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/match/matcher.h"
#include "core/report/json.h"

namespace graft::cli {
namespace {

constexpr size_t fewSites = 3;

void print(const Advice& advice) {
  std::string flags;
  for (const Remedy& step : advice.remedy.steps.empty() ? std::span(&advice.remedy, 1) : advice.remedy.steps) {
    if (step.kind == Remedy::Kind::Opset) flags += fmt::format(" (--opset {})", step.opset);
  }
  printLine(fmt::format("  → {}{}", plain(advice.text()), flags));
}

void print(const Forecast& forecast, size_t mostShown) {
  if (const std::string notice = forecast.notice(); !notice.empty())
    printLine(paint(Tone::Near, "△ " + notice + ".") + "\n");
  if (!forecast.hasRewrites) return;
  printLine(paint(Tone::Strong, forecast.headline()) +
            (forecast.failure.empty() ? plain("; " + forecast.remainder()) : "") +
            (forecast.staying.empty() ? "." : ":"));
  for (const FindingsPtr& left : forecast.staying) {
    for (const LiveCause& cause : left->causes) {
      printLine(fmt::format("  {} {} × {}: {}", paint(Tone::Near, "△"), cause.sites.size(),
                            paint(Tone::Strong, left->rule->name), plain(cause.text)));
      const size_t shown = mostShown > fewSites ? cause.sites.size() : 1;
      for (size_t i = 0; i < shown; ++i) {
        const Site& site = cause.sites[i];
        const size_t others = cause.sites.size() - shown;
        printLine(paint(Tone::Faint, fmt::format("      at {}{}", placeOf(site),
                                                 others == 0 ? "" : fmt::format(" and {} more", others))));
        // The others are listed with their rule.
        if (site.isForecast && site.differences[0].kind != DifferenceKind::Opset) printDifferences(site, "        ");
      }
    }
    for (const Advice& advice : left->advice) print(advice);
  }
  for (const EditAdvice& advice : forecast.edits)
    printLine(fmt::format("  → {} ({})", plain(advice.text()), plain(advice.option)));
  for (const std::string& warning : forecast.warnings) printLine("  " + paint(Tone::Near, "△") + " " + plain(warning));
  printLine();
}

/// Whether it has only matches of a built-in rule that tidies up, or settled near misses of any built-in one.
bool needsNoThought(const Findings& findings) {
  const Rule& rule = *findings.rule;
  return rule.span.source->builtIn && findings.openCount() == 0 &&
         (rule.isPass || rule.quiet || findings.matches.empty());
}

void printBriefly(const std::vector<const Findings*>& all) {
  printLine(paint(Tone::Faint, "These need no attention; --all lists their sites:"));
  constexpr size_t width = 100;
  std::vector<std::string> lines;
  for (const Findings* findings : all) {
    if (findings->matches.empty()) continue;
    const std::string item = fmt::format("{} × {}", findings->matches.size(), findings->rule->name);
    if (lines.empty() || lines.back().size() + item.size() > width) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : ", ") + item;
  }
  for (const std::string& line : lines) printLine(fmt::format("  {} {}", paint(Tone::Good, "✓"), plain(line)));
  for (const Findings* findings : all) {
    std::map<std::string, size_t> byTaker;
    for (const Cause& cause : findings->causes) byTaker[cause.settledBy] += cause.sites.size();
    for (const auto& [taker, count] : byTaker)
      printLine(paint(Tone::Faint, fmt::format("  · {} × {}, nearly: {}", count, findings->rule->name,
                                               settlementText(*findings->rule, taker, count))));
  }
  printLine();
}

void print(const Findings& findings, size_t mostShown) {
  const size_t open = findings.openCount();
  std::vector<std::string> counts;
  if (!findings.matches.empty())
    counts.push_back(paint(Tone::Good, counted(findings.matches.size(), "match", "matches")));
  if (open > 0) counts.push_back(paint(Tone::Near, counted(open, "near miss", "near misses")));
  if (const size_t settled = findings.nearMisses.size() - open; settled > 0)
    counts.push_back(paint(Tone::Faint, fmt::format("{} settled", settled)));
  printLine(fmt::format("{}: {}", paint(Tone::Strong, findings.rule->name), join(counts)));
  for (const Site& site : std::span(findings.matches).first(std::min(mostShown, findings.matches.size()))) {
    const std::string rivals =
        site.rivals.empty() ? "" : paint(Tone::Faint, "  competes with " + joinWords(site.rivals, "and"));
    printLine(fmt::format("  {} {}{}", paint(Tone::Good, "✓"), plain(placeOf(site)), rivals));
  }
  printMore(findings.matches.size(), mostShown, "    ");
  for (const Cause& cause : findings.causes) {
    if (cause.settledBy.empty()) {
      printLine(fmt::format("  {} {} × {}", paint(Tone::Near, "△"), cause.sites.size(), plain(cause.text)));
    } else {
      printLine(paint(Tone::Faint, fmt::format("  · {} × {}: {}", cause.sites.size(), cause.text,
                                               settlementText(*findings.rule, cause.settledBy, cause.sites.size()))));
      if (mostShown == fewSites) continue;
    }
    for (const size_t index : std::span(cause.sites).first(std::min(mostShown, cause.sites.size()))) {
      const Site& site = findings.nearMisses[index];
      printLine("      " + plain(placeOf(site)));
      if (index == cause.sites[0] || mostShown > fewSites) printDifferences(site, "        ");
    }
    printMore(cause.sites.size(), mostShown, "      ");
  }
  for (const Advice& advice : findings.advice) print(advice);
  printFixes(findings);
  printLine();
}

void print(const Outlook& outlook, bool listsAll) {
  const size_t mostShown = listsAll ? SIZE_MAX : fewSites;
  print(outlook.forecast, mostShown);
  std::vector<const Findings*> found;
  size_t matches = 0;
  size_t open = 0;
  size_t settled = 0;
  for (const Findings& findings : outlook.findings) {
    if (!findings.matches.empty() || !findings.nearMisses.empty()) found.push_back(&findings);
    matches += findings.matches.size();
    open += findings.openCount();
    settled += findings.nearMisses.size() - findings.openCount();
  }
  // Whoever chooses only a few rules wants to see their sites.
  constexpr size_t fewRules = 4;
  const bool folds = !listsAll && found.size() > fewRules;
  std::vector<const Findings*> folded;
  for (const Findings* findings : found) {
    if (folds && needsNoThought(*findings)) {
      folded.push_back(findings);
    } else {
      print(*findings, mostShown);
    }
  }
  std::ranges::for_each(outlook.findings, printClosestAttempt);
  if (!folded.empty()) printBriefly(folded);
  printLine(fmt::format("{} and {} for {}{}.", counted(matches, "match", "matches"),
                        counted(open, "near miss", "near misses"), counted(outlook.findings.size(), "rule"),
                        settled == 0 ? "" : fmt::format("; Apply all settles {} more", settled)));
}

}  // namespace

Exit runMatch(const Options& options) {
  Project& project = openWithRules(options, Purpose::Looking);
  const auto report = reportOptionsOf(options, project.filesInUse());
  auto& outlook = *untilExit<Outlook>(project.lookAhead());
  project.suggest(outlook, options.choice.rules);
  for (const Findings& findings : outlook.findings) {
    if (findings.gaveUp)
      warn(fmt::format(
          "the search for `{}` stopped at its limit of {} steps from one node or {} in all, so sites may be missing",
          findings.rule->name, searchStepLimit, ruleStepLimit(project.model())));
  }
  if (report) project.writeMatchReport(outlook, *report);
  const TargetFit fit(project);
  if (options.json) {
    printLine(fit.addTo(findingsJson(outlook.findings, faultsOf(project.model()), &outlook.forecast)));
  } else {
    print(outlook, options.all);
    fit.print();
  }
  return Exit::Done;
}

}  // namespace graft::cli
