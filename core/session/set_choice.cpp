#include "core/session/set_choice.h"

#include "core/base/algorithm.h"

namespace graft {
namespace {

bool includes(const RuleSet& whole, const RuleSet& part) {
  return std::ranges::all_of(part.rules, [&](const Rule* rule) { return contains(whole.rules, rule); });
}

}  // namespace

const RuleSet* builtInSet(const Library& library, std::string_view name) {
  const std::vector<const RuleSet*> sets = library.builtInSets();
  const auto found = std::ranges::find(sets, name, &RuleSet::name);
  return found == sets.end() ? nullptr : *found;
}

bool isComplete(const Library& library, const RuleSet& set) { return includes(set, *builtInSet(library, "default")); }

std::vector<std::string> itemsOf(const RuleChoice& choice) {
  return choice.rules.empty() && choice.queries.empty() ? std::vector<std::string>{"default"} : choice.rules;
}

void addItem(RuleChoice& choice, const Library& library, const std::string& item) {
  choice.rules = itemsOf(choice);
  std::erase(choice.rules, "none");
  const RuleSet* set = builtInSet(library, item);
  std::erase_if(choice.rules, [&](const std::string& old) {
    const RuleSet* other = builtInSet(library, old);
    return old == item ||
           (set && other && (includes(*set, *other) || (isComplete(library, *set) && includes(*other, *set))));
  });
  choice.rules.insert(set ? choice.rules.end() : choice.rules.begin(), item);
  std::erase(choice.skip, item);
}

void removeItem(RuleChoice& choice, const Library& library, const std::string& item) {
  const auto completes = [&](const std::string& name) {
    const RuleSet* set = builtInSet(library, name);
    return set && isComplete(library, *set);
  };
  choice.rules = itemsOf(choice);
  std::erase(choice.rules, item);
  if (item != "default" && completes(item) && std::ranges::none_of(choice.rules, completes))
    choice.rules.emplace_back("default");
  if (choice.rules.empty()) choice.rules = {"none"};
}

}  // namespace graft
