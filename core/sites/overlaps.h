// Decides which of one rule's overlapping sites are listed. Private to core/match.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "core/match/matcher.h"
#include "core/sites/site_source.h"

namespace graft {

/// A match, or the closest attempt at a root that has none.
struct Candidate {
  SiteKey key;
  /// Sorted by id.
  absl::InlinedVector<NodeId, 4> nodes;
  bool differsInStructure = false;
  /// For a near miss: how to find it again.
  std::shared_ptr<const Route> route;
  /// Its words, if they were made on the way.
  std::shared_ptr<ListedSite> site;
  bool listed = false;

  // Overlaps keeps the members below up to date.
  bool kept = false, queued = false;
  /// Any site that hides this one has one of these nodes.
  absl::InlinedVector<NodeId, 2> probes;

  bool isMatch() const { return key.distance[0] == 0; }
};

/// Larger matches come first, then closer near misses. A site is hidden by an earlier one that is kept and has all its
/// nodes. Half of them suffice where it differs in structure, since it is then another view of the same place.
class Overlaps {
 public:
  /// The candidate must stay where it is until it is removed.
  void add(Candidate& candidate);
  /// All removals come before all additions, and settle() follows.
  void remove(Candidate& candidate);
  /// Returns the candidates that are now kept and were not, or the reverse.
  std::vector<Candidate*> settle();

 private:
  struct AtNode {
    absl::InlinedVector<Candidate*, 1> kept, probing;
  };

  void enqueue(Candidate& candidate);
  bool isHidden(const Candidate& candidate) const;
  void setKept(Candidate& candidate, bool kept);

  absl::flat_hash_map<NodeId, AtNode> byNode_;
  /// A heap, the earliest on top.
  std::vector<Candidate*> queue_;
  std::vector<Candidate*> added_;
  /// Where kept candidates were removed.
  std::vector<NodeId> vacated_;
};

}  // namespace graft
