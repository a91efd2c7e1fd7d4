#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/report/json.h"
#include "core/rules/python_rule.h"

namespace graft::cli {
namespace {

void printText(const Rule& rule) {
  printLine(paint(Tone::Faint, "# " + positionOf(rule.span)));
  const std::string text =
      rule.python ? rule.python->module->draft(rule.python->index, rule.name) : std::string(rule.span.text());
  for (std::string_view rest = text; !rest.empty();) {
    const size_t end = std::min(rest.find('\n'), rest.size());
    std::string line(rest.substr(0, end));
    std::ranges::replace(line, '\t', ' ');
    printLine(plain(line));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

}  // namespace

Exit runRules(const Options& options) {
  Library library;
  RuleChoice choice = options.choice;
  const bool wholeLibrary = choice.rules.empty() && choice.queries.empty();
  if (wholeLibrary) choice.rules = mapped(library.builtInRules(), &Rule::name);
  const Rules rules = chooseRules(library, choice);
  if (options.json) {
    printLine(rulesJson(rules, library.builtInSets()));
    return Exit::Done;
  }
  if (rules.size() == 1) {
    printText(*rules[0]);
    return Exit::Done;
  }
  size_t width = 0;
  for (const Rule* rule : rules) width = std::max(width, rule->name.size());
  const auto printEntry = [&](const std::string& name, const std::string& doc) {
    printLine(fmt::format("  {:<{}}  {}", name, width, paint(Tone::Faint, doc)));
  };
  std::string topic;
  for (const Rule* rule : rules) {
    if (std::exchange(topic, rule->topic) != rule->topic) printLine(paint(Tone::Strong, topic));
    printEntry(rule->name, rule->doc);
  }
  if (!wholeLibrary) return Exit::Done;
  printLine(paint(Tone::Strong, "sets"));
  for (const RuleSet* set : library.builtInSets())
    printEntry(set->name, fmt::format("{} ({})", set->doc, counted(set->rules.size(), "rule")));
  return Exit::Done;
}

}  // namespace graft::cli
