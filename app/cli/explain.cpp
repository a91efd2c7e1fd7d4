#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/report/json.h"

namespace graft::cli {
namespace {

void print(const Explanation& explanation) {
  const Site& site = explanation.site;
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
  for (const TraceStep& step : explanation.trace) {
    printLine(fmt::format("  {} {}{} {}",
                          paint(Tone::Faint, fmt::format("{:>4}:{:<3}", step.span.line(), step.span.column())),
                          std::string(step.depth, ' '), step.holds ? " " : paint(Tone::Bad, "✗"), plain(step.message)));
  }
  printLine();
}

}  // namespace

Exit runExplain(const Options& options) {
  Library library;
  const Rules rules = chooseRules(library, options.choice);
  Model model = loadConverted(options);
  const NodeId node = findNode(model, options.at, options.scope);
  std::vector<Explanation> explanations;
  for (Closest& closest : explainAt(model, rules, library.foldingPasses(), node)) {
    const bool traced = options.trace && !closest.rule->isPass;
    std::vector<TraceStep> trace =
        traced ? traceMatch(model, *closest.rule, closest.site.root) : std::vector<TraceStep>();
    explanations.push_back({closest.rule, std::move(closest.site), std::move(trace)});
  }
  if (options.json) {
    printLine(explanationsJson(labelOf(model, node), scopeOf(model, model[node].graph), explanations));
    return Exit::Done;
  }
  constexpr size_t fewRules = 5;
  const size_t shown = options.all ? explanations.size() : std::min(explanations.size(), fewRules);
  std::ranges::for_each(std::span(explanations).first(shown), print);
  if (shown < explanations.size())
    printLine(
        fmt::format("{} further off; --all shows them.", counted(explanations.size() - shown, "rule is", "rules are")));
  return Exit::Done;
}

}  // namespace graft::cli
