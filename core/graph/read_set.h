#pragma once

#include <vector>

#include "core/graph/ids.h"

namespace graft {

/// A search mostly reads the nodes just above its root. Whatever reads more than that says so here, which tells the
/// driver and the incremental matcher which edits outdate a result, and whether it holds for a like site.
///
/// While one lives, it collects what its thread notes. Without one, notes are dropped.
class ReadSet {
 public:
  /// For a value with more users than this, one more or less makes no difference to a site with fewer nodes.
  static constexpr size_t hubUsers = 24;

  ReadSet();
  ReadSet(const ReadSet&) = delete;
  ReadSet& operator=(const ReadSet&) = delete;
  ~ReadSet();

  /// The node, its inputs or their facts were read.
  static void noteNode(NodeId node);
  /// The same, but only for the words of a message.
  static void noteForWords(NodeId node);
  /// See HubReads. Like sites read the same such nodes.
  static void noteAboveHub(NodeId node, bool withUsers);
  static void noteUsers(ValueId value);
  /// The same for a value that a node just above the root makes. Like sites have like users there.
  static void noteNearbyUsers(ValueId value);
  /// The elements of a tensor for which isWeight() holds were read.
  static void noteWeights();
  /// Too much was read to list.
  static void noteAnything();

  /// Whether nothing was noted that could change a result.
  bool sawOnlyNearby() const { return nodes.empty() && users.empty() && !weights && !anything; }
  void clear();

  std::vector<NodeId> nodes, forWords, aboveHub, withUsersAboveHub;
  std::vector<ValueId> users, nearbyUsers;
  bool weights = false, anything = false;

 private:
  ReadSet* outer_;
};

class Tensor;

/// Whether a constant is likely to differ between layers that are otherwise alike.
bool isWeight(const Tensor& tensor);

}  // namespace graft
