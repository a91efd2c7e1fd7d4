// A misspelt name is a new name, which stands for any value. The line that was meant is then read by nothing.
#include <absl/strings/ascii.h>

#include <set>

#include "core/base/text.h"
#include "core/rules/compile.h"

namespace graft {
namespace {

void collectSlots(const Expr& expr, std::set<int>& slots) {
  slots.insert(expr.slot);
  for (const Expr& item : expr.items) collectSlots(item, slots);
}

void collectNames(const Pattern& pattern, std::vector<const Pattern*>& names) {
  if (pattern.kind == Pattern::Kind::Name && pattern.head.source) names.push_back(&pattern);
  for (const Pattern& item : pattern.items) collectNames(item, names);
}

std::string withoutDigits(std::string name) {
  std::erase_if(name, absl::ascii_isdigit);
  return name;
}

}  // namespace

void lintSpelling(const Rule& rule, Diagnostics& diagnostics) {
  // Short names, and those that are numbered, resemble each other on purpose.
  constexpr size_t shortest = 4;
  constexpr size_t mostEquations = 500;
  std::set<int> used;
  for (const auto* statements : {&rule.conditions, &rule.rewrite}) {
    for (const Statement& statement : *statements) {
      collectSlots(statement.target, used);
      collectSlots(statement.value, used);
    }
  }
  std::vector<const Slot*> unread;
  size_t ends = 0;
  for (int index = 0; std::cmp_less(index, rule.matchSlotCount); ++index) {
    const Slot& slot = rule.slots[index];
    if (slot.name.empty() || slot.definitions.empty() || slot.reads > 0) continue;
    ++ends;
    if (!used.contains(index)) unread.push_back(&slot);
  }
  if (ends < 2 || rule.equations.size() > mostEquations) return;

  for (int index = 0; index < std::ssize(rule.equations); ++index) {
    std::vector<const Pattern*> names;
    collectNames(rule.equations[index].pattern, names);
    for (const Pattern* name : names) {
      const Slot& slot = rule.slots[name->slot];
      if (slot.reads > 1 || !slot.definitions.empty() || used.contains(name->slot) || slot.name.size() < shortest)
        continue;
      std::vector<std::string> earlier;
      for (const Slot* other : unread) {
        if (other->definitions[0] < index && withoutDigits(other->name) != withoutDigits(slot.name))
          earlier.push_back(other->name);
      }
      if (const std::string hint = suggestion(slot.name, earlier); !hint.empty())
        diagnostics.warning(name->head, "`{}` occurs only here, so it stands for any value{}", slot.name, hint);
    }
  }
}

}  // namespace graft
