#include "app/cli/suggestions.h"

#include <algorithm>

#include "app/cli/terminal.h"
#include "core/authoring/suggestions.h"
#include "core/base/text.h"

namespace graft::cli {
namespace {

void printLines(const std::vector<std::string>& lines, int first, char sign, Tone tone) {
  for (std::string line : lines) {
    std::ranges::replace(line, '\t', ' ');
    printLine(fmt::format("  {} {}", paint(Tone::Faint, fmt::format("{:>5}", first++)),
                          paint(tone, fmt::format("{} {}", sign, line))));
  }
}

void printFix(const Fix& fix) {
  const Source source{fix.file, fix.text};
  const auto begin = static_cast<uint32_t>(fix.edits.at(0).begin);
  printLine(fmt::format("  {} {} {}", paint(Tone::Strong, positionOf({&source, begin, begin}) + ":"),
                        paint(Tone::Good, "fix:"), plain(fix.title)));
  for (const TextEdit& edit : fix.edits) {
    const ChangedLines lines = linesChangedBy(fix.text, edit);
    printLines(lines.before, lines.number, '-', Tone::Bad);
    printLines(lines.after, lines.number, '+', Tone::Good);
  }
  printLine("    → " + plain(fix.outcome()));
  if (!fix.warning().empty()) printLine("    " + paint(Tone::Near, "△ " + fix.warning()));
}

}  // namespace

void printFixes(const Findings& findings) {
  if (findings.suggestions) std::ranges::for_each(findings.suggestions->fixes, printFix);
}

void printClosestAttempt(const Findings& findings) {
  if (!findings.suggestions || !findings.suggestions->closest) return;
  const ClosestAttempt& closest = *findings.suggestions->closest;
  printLine(fmt::format("{}: no match and no near miss", paint(Tone::Strong, findings.rule->name)));
  printLine("  the closest attempt is at " + plain(placeOf(closest.site)));
  printDifferences(closest.site, "    ");
  if (!closest.note().empty()) printLine("  " + paint(Tone::Faint, closest.note()));
  printFixes(findings);
  printLine();
}

}  // namespace graft::cli
