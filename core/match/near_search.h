// The search for one rule's near misses, root by root. Private to core/match.
#pragma once

#include "core/graph/lookout.h"
#include "core/match/claims.h"
#include "core/match/surroundings.h"

namespace graft {

/// Roots with equal surroundings share one search. That saves time, and changes no result.
class NearSearch {
 public:
  struct Result {
    /// Null where nothing is near.
    std::unique_ptr<Candidate> candidate;
    /// How many nodes upstream the search looked.
    int reach = 0;
    bool gaveUp = false;
  };

  /// `lookout` must be the thread's current one, and clear before each search. `surroundings` may be null.
  NearSearch(const Model& model, const Rule& rule, Matcher& matcher, const Lookout& lookout,
             const Surroundings* surroundings)
      : model_(model), rule_(rule), matcher_(matcher), lookout_(lookout), surroundings_(surroundings) {}

  Result at(NodeId root);

 private:
  /// How to get to a node of an attempt: it makes an input of an earlier one. The root is the first.
  struct Hop {
    uint32_t from, slot;
  };
  struct Outcome {
    /// Its nodes and root are those of the first search.
    std::shared_ptr<const Candidate> candidate;
    std::vector<Hop> hops;
    int reach = 0;
    bool gaveUp = false;
  };

  Outcome search(NodeId root);
  Result moved(const Outcome& outcome, NodeId root) const;

  const Model& model_;
  const Rule& rule_;
  Matcher& matcher_;
  const Lookout& lookout_;
  const Surroundings* surroundings_;
  /// For each level of the surroundings.
  std::array<absl::flat_hash_map<size_t, Outcome>, Surroundings::reaches.size()> known_;
};

}  // namespace graft
