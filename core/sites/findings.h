// All that a set of rules finds in a model: matches, near misses by cause, rivals and remedies.
#pragma once

#include <stop_token>

#include "core/match/site.h"

namespace graft {

/// Near misses with the same differences.
struct Cause {
  std::string text;
  /// Indices into the near misses.
  std::vector<size_t> sites;
  /// As for each of its sites.
  std::string settledBy;
};

/// A remedy, and how many near misses it turns into matches.
struct Advice {
  Remedy remedy;
  size_t sites = 0;

  /// "28 more sites match after `fold_constants`".
  std::string text() const;
};

struct Suggestions;

struct Findings {
  const Rule* rule = nullptr;
  std::vector<Site> matches, nearMisses;
  /// Closest first, and then the commonest. The settled ones come last.
  std::vector<Cause> causes;
  std::vector<Advice> advice;
  bool gaveUp = false;
  /// Null unless Project::suggest() has added them.
  std::shared_ptr<const Suggestions> suggestions;

  /// How many near misses are not settled.
  size_t openCount() const;
};

/// One entry for each rule, the same on any number of cores. `helpers` are tried on what computes an input that
/// should be constant. Remedies are tried on the model itself, which is as it was afterwards.
std::vector<Findings> findSites(Model& model, const Rules& rules, const Rules& helpers,
                                const std::stop_token& stop = {});

/// A rule's closest attempt at one node.
struct Closest {
  const Rule* rule;
  Site site;
};

}  // namespace graft
