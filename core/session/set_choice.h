// Choosing among the built-in sets.
#pragma once

#include "core/rules/library.h"

namespace graft {

/// Null if there is none of that name.
const RuleSet* builtInSet(const Library& library, std::string_view name);
/// Whether it is `default` or extends that, and so serves on its own.
bool isComplete(const Library& library, const RuleSet& set);
/// Its files, rules and sets, with `default` where that is only implied.
std::vector<std::string> itemsOf(const RuleChoice& choice);

/// A built-in rule goes first. A set goes last, in place of the sets that it contains; a complete one also in place of
/// those that contain it.
void addItem(RuleChoice& choice, const Library& library, const std::string& item);
/// Of the last complete set, `default` is left, unless it is that.
void removeItem(RuleChoice& choice, const Library& library, const std::string& item);

}  // namespace graft
