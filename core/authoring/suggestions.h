// What a rule's author is told besides its sites.
#pragma once

#include "core/authoring/closest_attempt.h"
#include "core/authoring/fixes.h"

namespace graft {

struct Suggestions {
  /// Set where the rule has no match and no near miss.
  std::optional<ClosestAttempt> closest;
  /// The likeliest first: those with the fewest changes, by the matches that they add.
  std::vector<Fix> fixes;
};

/// `nearMisses` has one for each cause, the closest first. The model is as it was afterwards.
Suggestions suggestionsFor(Model& model, const Library& library, const Rule& rule, bool hasMatches,
                           const std::vector<const Site*>& nearMisses, const Checker& checker);

}  // namespace graft
