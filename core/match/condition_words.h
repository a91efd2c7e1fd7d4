#pragma once

#include "core/match/site.h"
#include "core/rules/context.h"

namespace graft {

/// Why a `require` is false.
struct ConditionWords {
  /// The author's reason, or else one that is made from the condition.
  std::string sentence;
  /// The same without what is particular to the site.
  std::string cause;
  /// The term of the condition that failed, on one line.
  std::string term;
  std::vector<ConditionPart> parts;
};

ConditionWords wordsForFailure(const Context& context, const Statement& require, std::vector<Datum> slots);

/// With each run of blanks and line breaks as one space.
std::string oneLine(std::string_view text);

}  // namespace graft
