// Relates the near misses of a model to what a run of rewrites has left of it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "core/sites/incremental_matcher.h"
#include "core/sites/lineage.h"

namespace graft {

class Settlement {
 public:
  /// `left` is what was found in the rewritten model. Both must outlive it.
  Settlement(const Lineage& lineage, const std::vector<FindingsPtr>& left);

  /// The near miss that is left at this one's place, for the same rule or the same reason. Null if there is none.
  IncrementalMatcher::RuleSite successorOf(const Rule& rule, const Site& site) const;
  /// For a site without a successor: the rule that does away with it. Empty if too much of it stays.
  std::string takerOf(const Rule& rule, const Site& site) const;

 private:
  const Lineage& lineage_;
  absl::flat_hash_map<NodeId, std::vector<IncrementalMatcher::RuleSite>> leftAt_;
};

/// False for a site with so many faults that it only looks like the rule's.
bool isClose(const Site& site);

/// Marks the near misses that their remedies would not get rewritten: another rule settles them, or an earlier one of
/// these has the same remedy and needs the same nodes.
void markOutranked(std::span<const std::pair<const Rule*, Site*>> misses);

}  // namespace graft
