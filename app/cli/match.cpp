#include "app/cli/opening.h"
#include "app/cli/report_flag.h"
#include "app/cli/suggestions.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/match/matcher.h"
#include "core/report/json.h"

namespace graft::cli {
namespace {

constexpr size_t fewSites = 3;

void print(const Findings& findings, size_t mostShown) {
  std::vector<std::string> counts;
  if (!findings.matches.empty())
    counts.push_back(paint(Tone::Good, counted(findings.matches.size(), "match", "matches")));
  if (!findings.nearMisses.empty())
    counts.push_back(paint(Tone::Near, counted(findings.nearMisses.size(), "near miss", "near misses")));
  printLine(fmt::format("{}: {}", paint(Tone::Strong, findings.rule->name), join(counts)));
  for (const Site& site : std::span(findings.matches).first(std::min(mostShown, findings.matches.size()))) {
    const std::string rivals =
        site.rivals.empty() ? "" : paint(Tone::Faint, "  competes with " + joinWords(site.rivals, "and"));
    printLine(fmt::format("  {} {}{}", paint(Tone::Good, "✓"), plain(placeOf(site)), rivals));
  }
  printMore(findings.matches.size(), mostShown, "    ");
  for (const Cause& cause : findings.causes) {
    printLine(fmt::format("  {} {} × {}", paint(Tone::Near, "△"), cause.sites.size(), plain(cause.text)));
    for (const size_t index : std::span(cause.sites).first(std::min(mostShown, cause.sites.size()))) {
      const Site& site = findings.nearMisses[index];
      printLine("      " + plain(placeOf(site)));
      if (index == cause.sites[0] || mostShown > fewSites) printDifferences(site, "        ");
    }
    printMore(cause.sites.size(), mostShown, "      ");
  }
  for (const Advice& advice : findings.advice) {
    const std::string flag =
        advice.remedy.kind == Remedy::Kind::Opset ? fmt::format(" (--opset {})", advice.remedy.opset) : "";
    printLine(fmt::format("  → {}{}", plain(advice.text()), flag));
  }
  printFixes(findings);
  printLine();
}

}  // namespace

Exit runMatch(const Options& options) {
  Project& project = openWithRules(options, Purpose::Looking);
  const auto report = reportOptionsOf(options, project.filesInUse());
  auto& all = *untilExit<std::vector<Findings>>(project.match());
  project.suggest(all, options.choice.rules);
  size_t matches = 0;
  size_t misses = 0;
  for (const Findings& findings : all) {
    matches += findings.matches.size();
    misses += findings.nearMisses.size();
    if (findings.gaveUp)
      warn(fmt::format(
          "the search for `{}` stopped at its limit of {} steps from one node or {} in all, so sites may be missing",
          findings.rule->name, searchStepLimit, ruleStepLimit(project.model())));
    if (!options.json && !(findings.matches.empty() && findings.nearMisses.empty()))
      print(findings, options.all ? SIZE_MAX : fewSites);
    if (!options.json) printClosestAttempt(findings);
  }
  if (report) project.writeMatchReport(all, *report);
  printLine(options.json ? findingsJson(all, faultsOf(project.model()))
                         : fmt::format("{} and {} for {}.", counted(matches, "match", "matches"),
                                       counted(misses, "near miss", "near misses"), counted(all.size(), "rule")));
  return Exit::Done;
}

}  // namespace graft::cli
