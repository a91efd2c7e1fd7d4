// The search for one rule's matches and near misses, root by root. Private to core/sites.
#pragma once

#include "core/base/algorithm.h"
#include "core/graph/read_set.h"
#include "core/sites/context_classes.h"
#include "core/sites/overlaps.h"

namespace graft {

/// Roots of one context class share one search. That saves time, and changes no result.
class RootSearch {
 public:
  struct Result {
    absl::InlinedVector<std::unique_ptr<Candidate>, 1> candidates;
    /// How many nodes upstream the search looked.
    int reach = 0;
    bool gaveUp = false;
  };

  /// `reads` must be the thread's current one, and clear before each search. `classes` may be null.
  RootSearch(const Model& model, const Rule& rule, Matcher& matcher, const ReadSet& reads,
             const ContextClasses* classes)
      : model_(model),
        rule_(rule),
        matcher_(matcher),
        reads_(reads),
        // The classes do not say who else reads a constant.
        classes_(contains(rule.ops, Op("Constant")) ? nullptr : classes) {}

  Result matchesAt(NodeId root);
  Result nearMissAt(NodeId root);
  /// The steps that the searches so far took.
  int64_t steps() const { return steps_; }

 private:
  /// How to get to a node of an attempt: it makes an input of an earlier one. The root is the first.
  struct Hop {
    uint32_t from, slot;
  };
  struct NearOutcome {
    /// Its nodes and root are those of the first search.
    std::shared_ptr<const Candidate> candidate;
    std::vector<Hop> hops;
    int reach = 0;
    bool gaveUp = false;
  };
  struct MatchOutcome {
    /// Nothing where there is no match.
    std::optional<Route> route;
    /// Positions among the attempt's nodes.
    std::vector<size_t> removed;
    bool gaveUp = false;
  };
  /// For each level of the classes.
  template <class Outcome>
  using Known = std::array<absl::flat_hash_map<uint32_t, Outcome>, ContextClasses::reaches.size()>;

  template <class Outcome>
  const Outcome* recall(const Known<Outcome>& known, NodeId root) const;
  /// Keeps the outcome of the last search for other roots, if it holds for them.
  template <class Outcome>
  void remember(Known<Outcome>& known, NodeId root, Outcome outcome) const;
  int lastReach() const;

  std::unique_ptr<Candidate> candidateOf(const Attempt& match, int32_t ordinal) const;
  Result moved(const MatchOutcome& outcome, NodeId root) const;
  NearOutcome searchNear(NodeId root);
  Result moved(const NearOutcome& outcome, NodeId root) const;

  const Model& model_;
  const Rule& rule_;
  Matcher& matcher_;
  const ReadSet& reads_;
  const ContextClasses* classes_;
  Known<MatchOutcome> matches_;
  Known<NearOutcome> nearMisses_;
  int64_t steps_ = 0;
};

}  // namespace graft
