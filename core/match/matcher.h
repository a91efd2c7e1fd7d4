// The one matcher. Batch runs, near misses and traces differ only in the budget of differences and the observer.
#pragma once

#include "core/match/attempt.h"

namespace graft {

/// The most steps that the search from one root takes.
constexpr int64_t searchStepLimit = 2'000'000;

struct SearchOptions {
  /// How many differences the search may step over.
  int budget = 0;
  /// Without this, only attempts that are plausible near misses count.
  bool anyDistance = false;
  /// Only attempts that have this node count.
  NodeId through;
  const Pattern* asIfShared = nullptr;
  const Observer* observer = nullptr;
  int64_t stepLimit = searchStepLimit;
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

  /// Whether any search so far stopped at the step limit.
  bool gaveUp() const;

 private:
  std::unique_ptr<class Search> search_;
};

}  // namespace graft
