// A graph's nodes in the compact form that pictures are made from, so that making one never walks the model.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "core/layout/framing.h"

namespace graft {

struct Item {
  NodeId node;
  int64_t order = 0;
  Op op;
  Family family = Family::Other;
  /// It computes with sizes if all that it reads does: it makes a short list of integers, or one number.
  bool isSmall = false;
  /// It reads only the shape or the type of its data.
  bool readsShape = false;
  bool isFaulty = false;
  /// What the file does not store, each once.
  absl::InlinedVector<ValueId, 4> reads;
  struct Weight {
    ValueId value;
    uint64_t bytes = 0;
  };
  absl::InlinedVector<Weight, 1> weights;
  struct Output {
    ValueId value;
    /// Something that is not drawn reads it.
    bool leaves = false;
  };
  absl::InlinedVector<Output, 1> outputs;
  /// Made when the node is first drawn, which most nodes of a large model never are.
  mutable FacePtr face;

  ValueId firstValue() const { return outputs.empty() ? ValueId() : outputs[0].value; }
};

/// False for a constant, which is drawn inside the nodes that read it.
bool isDrawn(const Model& model, NodeId id);
Item itemOf(const Model& model, NodeId id);

/// Which item makes each value, or noIndex. The items are in topological order.
class Producers {
 public:
  Producers(std::span<const Item> items, size_t valueCapacity);
  uint32_t operator[](ValueId value) const { return value.index < items_.size() ? items_[value.index] : noIndex; }

 private:
  std::vector<uint32_t> items_;
};

/// The bytes from which a constant counts as a learned table.
constexpr uint64_t leastTable = 1024;

/// The part that each item plays in its graph.
struct Flow {
  enum class Chips : uint8_t { Folded, None };
  Flow(std::span<const Item> items, size_t valueCapacity, Chips chips);

  bool isFolded(uint32_t item) const { return hosts[item] != item; }

  Producers producers;
  /// For shape arithmetic, the first node that it serves; for any other item, itself.
  std::vector<uint32_t> hosts;
  /// Between the items that are not folded.
  Dag data;
  /// The first item that reads each in `data`, or noIndex.
  std::vector<uint32_t> firstReaders;
  /// It is computed from constants alone, as a dequantised weight is.
  std::vector<bool> isFixed;
  /// Of the weights that it reads, through fixed items too.
  std::vector<uint64_t> bytes;
  /// See Box. It is much less off the main path.
  std::vector<float> importance;
  /// The first item of that path, or noIndex.
  uint32_t start = noIndex;
};

/// The items that an isolation leaves. All of them where its anchors are gone.
std::vector<Item> isolated(std::span<const Item> items, const Isolation& isolation, size_t valueCapacity);

}  // namespace graft
