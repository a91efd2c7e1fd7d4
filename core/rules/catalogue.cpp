#include "core/rules/catalogue.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {
namespace {

std::string code(std::string_view text) { return fmt::format("`{}`", text); }

/// Plain text for a table's cell.
std::string cell(std::string_view text) {
  std::string escaped;
  bool inCode = false;
  for (const char letter : text) {
    inCode ^= letter == '`';
    if (letter == '|' || (!inCode && contains(std::string_view("*_<"), letter))) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// The smallest set that holds a rule. Larger ones hold it through that.
std::string homeOf(const Rule& rule, const std::vector<const RuleSet*>& sets) {
  const RuleSet* smallest = nullptr;
  for (const RuleSet* set : sets) {
    if (contains(set->rules, &rule) && (!smallest || set->rules.size() < smallest->rules.size())) smallest = set;
  }
  return smallest ? code(smallest->name) : "";
}

/// The largest other sets that lie wholly in this one.
std::string partsOf(const RuleSet& whole, const std::vector<const RuleSet*>& sets) {
  const auto liesIn = [](const RuleSet& part, const RuleSet& set) {
    return !part.rules.empty() && part.rules.size() < set.rules.size() &&
           std::ranges::all_of(part.rules, [&](const Rule* rule) { return contains(set.rules, rule); });
  };
  std::vector<std::string> names;
  for (const RuleSet* part : sets) {
    const auto isBetween = [&](const RuleSet* other) { return liesIn(*part, *other) && liesIn(*other, whole); };
    if (liesIn(*part, whole) && std::ranges::none_of(sets, isBetween)) names.push_back(code(part->name));
  }
  return join(names);
}

std::string rowOf(const Rule& rule, const std::vector<const RuleSet*>& sets) {
  std::vector<std::string> reasons;
  for (const Statement& condition : rule.conditions) {
    if (!condition.reason.empty()) reasons.push_back(cell(condition.reason));
  }
  return fmt::format("| {}{} | {} | {} | {} |\n", code(rule.name), rule.lossy ? " (lossy)" : "", homeOf(rule, sets),
                     cell(rule.doc), join(reasons, "; "));
}

}  // namespace

std::string ruleCatalogue(const Library& library) {
  const std::vector<const RuleSet*> sets = library.builtInSets();
  std::string page =
      "# Rule catalogue\n\n"
      "This page is made from `resources/rules` by `GRAFT_UPDATE_DOCS=1 ./dev test -R catalogue`. `graft rules NAME`\n"
      "prints a whole rule with its examples, and [built-in-rules.md](built-in-rules.md) says what the sets assume.\n\n"
      "## Sets\n\n| Set | Rules | Does | Includes |\n|---|---|---|---|\n";
  for (const RuleSet* set : sets) {
    page +=
        fmt::format("| {} | {} | {} | {} |\n", code(set->name), set->rules.size(), cell(set->doc), partsOf(*set, sets));
  }
  const Source* file = nullptr;
  for (const Rule* rule : library.builtInRules()) {
    if (std::exchange(file, rule->span.source) != rule->span.source) {
      page += fmt::format("\n## [{0}](../resources/rules/{0})\n\n", file->name);
      page += "| Rule | Set | Does | Why it may refuse |\n|---|---|---|---|\n";
    }
    page += rowOf(*rule, sets);
  }
  return page;
}

}  // namespace graft
