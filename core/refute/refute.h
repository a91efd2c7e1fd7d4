// Searches for a graph on which a rule's rewrite changes the results.
#pragma once

#include "core/rules/rule.h"
#include "core/verify/verification.h"

namespace graft {

struct SearchEffort {
  /// How many matching graphs to check; a quarter more where parts of the rule are still unreached. The same effort
  /// gives the same search, however long it takes.
  size_t graphs = 200;
  uint64_t seed = 1;
};

/// An alternative, an operator of a set, one way of something optional, or a branch of a rewrite.
struct RulePart {
  Span span;
  /// "the alternative `Pow(x, 2)`".
  std::string text;
};

struct SearchResult {
  /// How many different graphs were built, how many of them matched, and how many of those ran before and after.
  size_t built = 0, matched = 0, ran = 0;
  /// Of those that ran.
  std::vector<int> opsets;
  /// The text of an `example` that fails, and how it fails. Both are empty if none was found.
  std::string counterexample, failure;
  /// That example as a ModelProto, at the opset at which it fails.
  std::string model;
  /// What no graph that ran has reached. Empty if none ran, or if a counterexample ended the search.
  std::vector<RulePart> unreached;
};

/// The rule must have a rewrite. Graphs are judged as its examples are.
SearchResult searchForCounterexample(const Rule& rule, const Checker& checker, const SearchEffort& effort = {});

}  // namespace graft
