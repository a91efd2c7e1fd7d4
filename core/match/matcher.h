// The one matcher. Batch runs, near misses and traces differ only in the budget of differences and the observer, so
// what the debugger shows and what a near miss blames cannot drift from what `apply` does.
//
// It works from a root towards producers, since a value has one producer and any number of users. search.cpp has the
// machine, search_node.cpp and search_value.cpp the patterns, search_slip.cpp the slips that a rule may have, and
// assess.cpp what is asked once a pattern is laid.
#pragma once

#include "core/match/attempt.h"

namespace graft {

/// The most steps that the search from one root takes.
constexpr int64_t searchStepLimit = 2'000'000;

/// The most steps that all searches for one rule take together, in one search of the model or one run of the rules.
inline int64_t ruleStepLimit(const Model& model) {
  constexpr int64_t stepsPerNode = 2'000;
  return 10 * searchStepLimit + stepsPerNode * static_cast<int64_t>(model.nodeCount());
}

struct SearchOptions {
  /// How many differences the search may step over.
  int budget = 0;
  /// Without this, only attempts that are plausible near misses count.
  bool anyDistance = false;
  /// The model has not changed since this Matcher's first search with this option.
  bool modelIsFixed = false;
  /// Only attempts that have this node count.
  NodeId through;
  const Pattern* asIfShared = nullptr;
  const Observer* observer = nullptr;
  int64_t stepLimit = searchStepLimit;
};

/// The way that a search took at each of its choices: `firstWay`, or else the budget with which it came back there.
using Route = std::vector<int8_t>;
constexpr int8_t firstWay = -1;

struct SearchReport {
  /// The most nodes that were matched at any time.
  int mostNodes = 0;
  int64_t steps = 0;
  bool gaveUp = false;
  /// To the last attempt that was returned.
  Route route;
  /// Why a Python rule could not say whether it matches, if so.
  std::string failure;
};

/// Searches for one rule. It serves one thread, and stays valid when the model changes.
class Matcher {
 public:
  Matcher(const Model& model, const Rule& rule);
  Matcher(Matcher&&) noexcept;
  ~Matcher();

  /// The first match whose root is this node.
  std::optional<Attempt> match(NodeId root, const SearchOptions& options = {});
  /// All of them. There are several only where the pattern also runs towards consumers.
  std::vector<Attempt> matches(NodeId root, const SearchOptions& options = {});
  /// The closest attempt within the budget.
  std::optional<Attempt> nearest(NodeId root, const SearchOptions& options);

  /// Finds an attempt of nearest() again, or its like at a root of the same context class, without searching. That
  /// search must have had the rule's whole budget.
  std::optional<Attempt> retrace(NodeId root, const Route& route);

  /// The same for a match, but only its pattern: the conditions and the rewrite are not looked at.
  std::optional<Attempt> layOut(NodeId root, const Route& route);

  const SearchReport& last() const;
  /// Whether any search so far stopped at the step limit.
  bool gaveUp() const;

 private:
  std::unique_ptr<class Search> search_;
};

}  // namespace graft
