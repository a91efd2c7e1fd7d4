// How context classes tell nodes and values apart. Private to core/sites.
//
// A search can tell one value that is read twice from two that look alike. Every edge therefore says which value it
// leads to: by its length in the model's order, which repeats from layer to layer, or else as Places has it.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// How many nodes upstream the classes of the widest level look.
constexpr int widestReach = 20;
/// What lies further back than this is most likely not part of the same layer.
constexpr int64_t farAway = 1000;

struct Places {
  /// `nodes` are the model's, in their order.
  Places(const Model& model, const std::vector<NodeId>& nodes);
  bool isReadFromAfar(ValueId value) const {
    return isShared[value.index] && std::ranges::binary_search(readFromAfar, value);
  }

  /// By node: how many nodes other than Constant come before it.
  std::vector<int64_t> ranks;
  /// By value: the rank of its producer, or else of its first user.
  std::vector<int64_t> anchors;
  /// By node: it stands far from its one reader, or feeds only such a node. The path to it then says which it is.
  std::vector<bool> isDetached;
  /// The values that are read from far off, and whose producers are not detached. Sorted.
  std::vector<ValueId> readFromAfar;
  /// By value: it is one of those, or lies within reach above one. Its id then says which it is.
  std::vector<bool> isShared;
};

bool isSmallConstant(const Tensor& tensor);
/// Equal small constants count as one value, wherever they are.
bool hasIdentity(const Value& value);
/// Nothing for a constant.
NodeId computedBy(const Value& value);

/// `values`, and all that a search can reach above them. They may repeat.
std::vector<ValueId> withinReachAbove(const Model& model, std::vector<ValueId> values);

}  // namespace graft
