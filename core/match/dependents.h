#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <span>

#include "core/graph/read_set.h"

namespace graft {

/// The read sets of one rule's searches, inverted: for a node or a value far off, the roots whose search read it.
class Dependents {
 public:
  void add(NodeId root, ReadSet& reads);
  void add(Dependents other);
  bool empty() const { return ofNode_.empty() && ofUsers_.empty() && ofAnything_.empty(); }

  /// Adds the roots that a change to these concerns. They may repeat, or be gone.
  void collect(std::span<const NodeId> nodes, std::span<const ValueId> values, std::vector<NodeId>& roots) const;
  /// Forgets what collect() would give, for roots that are searched again.
  void forget(std::span<const NodeId> nodes, std::span<const ValueId> values);

 private:
  using Roots = absl::InlinedVector<NodeId, 4>;

  absl::flat_hash_map<NodeId, Roots> ofNode_;
  absl::flat_hash_map<ValueId, Roots> ofUsers_;
  std::vector<NodeId> ofAnything_;
};

}  // namespace graft
