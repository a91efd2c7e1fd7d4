// Keeps the findings of a changing list of rules up to date through a model's edits.
#pragma once

#include "core/graph/change_set.h"
#include "core/sites/findings.h"
#include "core/sites/site_list.h"

namespace graft {

struct LiveCause {
  std::string text;
  SiteList sites;
  std::string settledBy;
};

/// What Findings holds, in the same order, but sharing its sites with earlier and later states. It never changes.
struct LiveFindings {
  /// The rule that the sites' spans belong to. Where a rule's files are unchanged, it may be the twin from an earlier
  /// library of the rule that was given, so tell rules apart by name.
  const Rule* rule = nullptr;
  SiteList matches, nearMisses;
  std::vector<LiveCause> causes;
  std::vector<Advice> advice;
  bool gaveUp = false;
  /// Keeps `rule` alive.
  std::shared_ptr<const void> owner;

  /// How many near misses are not settled.
  size_t openCount() const;
  /// A deep copy.
  Findings copy() const;
};
using FindingsPtr = std::shared_ptr<const LiveFindings>;

/// Moves the sites out of findings that nobody else has a share in.
std::vector<Findings> takeFindings(const std::vector<FindingsPtr>& live);

/// It serves one thread. What it publishes may go to any.
class IncrementalMatcher {
 public:
  struct RuleSite {
    const Rule* rule;
    SitePtr site;
  };
  struct Update {
    /// One for each rule. That of a rule whose findings did not change is the same pointer as last time.
    std::vector<FindingsPtr> findings;
    /// Whether the two lists below tell all that changed since the last update. If not, they are empty.
    bool isIncremental = false;
    /// A site that changed is in both.
    std::vector<RuleSite> gone, come;
  };

  /// The model must stay where it is.
  explicit IncrementalMatcher(Model& model);
  IncrementalMatcher(const IncrementalMatcher&) = delete;
  IncrementalMatcher& operator=(const IncrementalMatcher&) = delete;
  ~IncrementalMatcher();

  /// `helpers` are as for findSites(), and `owner` keeps both lists' rules alive. The next update searches only for the
  /// rules that are new, or whose text changed, or that of a pattern or function that they use.
  void setRules(const Rules& rules, const Rules& helpers, const std::shared_ptr<const void>& owner);
  /// Must be told of all edits that were done or undone since the last update, except those taken back again.
  void note(const ChangeSet& changeSet);
  /// Finds what findSites() would. If it is stopped, the next call goes on with the work.
  Update update(const std::stop_token& stop = {});

  /// The closest attempt of each of `rules` at a node, the closest first. Remedies are found as for update(), among the
  /// matches of all rules that are set.
  std::vector<Closest> explainAt(const Rules& rules, NodeId node, const std::stop_token& stop = {});

  // These two keep nothing for later.
  static std::vector<Closest> explainOnce(Model& model, const Rules& rules, const Rules& helpers, NodeId node,
                                          const std::stop_token& stop = {});
  static std::vector<FindingsPtr> once(Model& model, const Rules& rules, const Rules& helpers,
                                       const std::stop_token& stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graft
