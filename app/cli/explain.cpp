#include "app/cli/opening.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/debug/stepping.h"
#include "core/graph/queries.h"
#include "core/report/json.h"

namespace graft::cli {
namespace {

std::string signOf(const TraceStep& step) {
  if (isFailure(step) || (step.kind == TraceEvent::Kind::Verdict && !step.holds)) return paint(Tone::Bad, "✗");
  if (step.kind == TraceEvent::Kind::Backtrack) return paint(Tone::Near, "↩");
  return step.kind == TraceEvent::Kind::Verdict ? paint(Tone::Good, "✓") : step.holds ? " " : paint(Tone::Faint, "·");
}

/// A line for each step: its number, its place in the rule, and its sentence under the choice that it follows from.
void printTrace(const Trace& trace) {
  constexpr size_t deepest = 24;
  const std::optional<size_t> furthest = furthestFailure(trace);
  for (size_t i = 0; i < trace.size(); ++i) {
    const TraceStep& step = trace[i];
    std::string lead = fmt::format("{:>4} {:>4}:{:<3} ", i + 1, step.span.line(), step.span.column());
    for (size_t depth = 0; depth < std::min(step.depth, deepest); ++depth) lead += "│ ";
    const bool pointOut = i == furthest && !trace.back().holds;
    printLine(fmt::format("  {}{} {}{}", paint(Tone::Faint, lead), signOf(step), plain(step.message),
                          pointOut ? paint(Tone::Strong, "  ← the furthest failure") : ""));
  }
}

void print(const Prospects& prospects) {
  if (prospects.takenBy.empty() && prospects.staying.empty() && prospects.edits.empty()) return;
  printLine(paint(Tone::Strong, prospects.headline()) + ".");
  for (const auto& [rule, site] : prospects.staying) {
    printLine(
        fmt::format("  {} {} will not match at {}", paint(Tone::Near, "△"), plain(rule->name), plain(placeOf(site))));
    printDifferences(site, "    ");
  }
  for (const EditAdvice& advice : prospects.edits)
    printLine(fmt::format("  → {}, and it matches ({})", plain(advice.title), plain(advice.option)));
  printLine();
}

void print(const Explanation& explanation, bool listsAll) {
  const Site& site = explanation.site;
  // What the rules mend by themselves is no fault of the model's or the rule's.
  if (const std::string promise = promiseOf(*explanation.rule, site);
      !promise.empty() && !listsAll && explanation.trace.empty()) {
    printLine(fmt::format("{}: {}{}\n", paint(Tone::Strong, explanation.rule->name), paint(Tone::Good, promise),
                          site.remedies.empty() ? "" : plain(", at " + placeOf(site))));
    return;
  }
  const std::string verdict = site.differences.empty()
                                  ? paint(Tone::Good, "matches")
                                  : paint(Tone::Near, counted(site.differences.size(), "difference"));
  printLine(fmt::format("{}: {} at {}", paint(Tone::Strong, explanation.rule->name), verdict, plain(placeOf(site))));
  printDifferences(site, "  ");
  for (const Binding& binding : site.bindings) {
    printLine(fmt::format("  {} = {}{}", binding.name, plain(binding.text),
                          binding.detail.empty() ? "" : "  " + paint(Tone::Faint, binding.detail)));
  }
  for (const Remedy& remedy : site.remedies)
    printLine(fmt::format("  → {} after {}", remedy.completes ? "it matches" : "it is closer", plain(remedy.text())));
  printTrace(explanation.trace);
  printLine();
}

}  // namespace

Exit runExplain(const Options& options) {
  if (options.at.empty()) fail("--at needs the name of a value or a node");
  Project& project = openWithRules(options, Purpose::Looking);
  const Model& model = project.model();
  const NodeId node = findNode(model, options.at, options.scope);
  Prospects prospects = project.lookAhead(node);
  const std::vector<Explanation> explanations = explanationsOf(model, prospects, options.trace);
  if (options.json) {
    printLine(explanationsJson(labelOf(model, node), scopeOf(model, model[node].graph), explanations, &prospects));
    return Exit::Done;
  }
  constexpr size_t fewRules = 5;
  const size_t shown = options.all ? explanations.size() : std::min(explanations.size(), fewRules);
  print(prospects);
  for (const Explanation& explanation : std::span(explanations).first(shown)) print(explanation, options.all);
  if (shown < explanations.size())
    printLine(
        fmt::format("{} further off; --all shows them.", counted(explanations.size() - shown, "rule is", "rules are")));
  return Exit::Done;
}

}  // namespace graft::cli
