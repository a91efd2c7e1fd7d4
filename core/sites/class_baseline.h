// Which nodes keep their context class through some edits. Private to core/sites.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <span>

#include "core/graph/change_set.h"
#include "core/sites/places.h"

namespace graft {

/// Calls `visit` with the number of each fresh symbol in `facts`.
void forEachFreshSymbol(const Facts& facts, const std::function<void(int64_t)>& visit);

/// The model as it was when its nodes were sorted into classes.
///
/// The members of a class read the very same shared values. An edit above those is the same edit for all of them, so
/// they stay alike. Any other edit sets apart the nodes that can see it.
class ClassBaseline {
 public:
  static constexpr uint8_t outOfReach = UINT8_MAX;

  /// `valueClasses` has, by value, equal numbers for those that look the same, and -1 for those that no node has.
  /// `localSymbols` are the fresh symbols that the classes know by their place in a layer.
  ClassBaseline(const Model& model, const Places& places, std::vector<int64_t> valueClasses,
                absl::flat_hash_set<int64_t> localSymbols);

  /// For each node that there was: how far upstream the nearest change lies that sets it apart, or `outOfReach`.
  /// Nothing where sorting the nodes again is the better way. `changes` must hold all edits since, in order or not.
  std::optional<std::vector<uint8_t>> distancesAfter(const ChangeSet& changes) const;

 private:
  class Comparison;

  bool wasAlive(NodeId node) const { return node.index < wasAlive_.size() && wasAlive_[node.index]; }
  /// A small constant never is.
  bool wasShared(ValueId value) const { return value.index < wasShared_.size() && wasShared_[value.index]; }
  /// Its inputs, and then its outputs.
  std::span<const ValueId> operandsOf(NodeId node) const;

  const Model& model_;
  std::vector<int64_t> valueClasses_;
  absl::flat_hash_set<int64_t> localSymbols_;
  std::vector<ValueId> readFromAfar_;
  std::vector<bool> wasAlive_, wasShared_;
  std::vector<int64_t> orders_;
  /// By node, and one more: where its part of `operands_` begins.
  std::vector<size_t> firstOperands_;
  std::vector<ValueId> operands_;
};

}  // namespace graft
