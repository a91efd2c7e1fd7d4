// A graph's nodes in the compact form that pictures are made from, so that making one never walks the model.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "core/layout/framing.h"

namespace graft {

struct Item {
  NodeId node;
  ModuleId module;
  int64_t order = 0;
  Op op;
  FacePtr face;
  /// The same as the face's, to save a look-up.
  bool isMinor = false;
  /// What is not constant, each once.
  absl::InlinedVector<ValueId, 4> reads;
  struct Output {
    ValueId value;
    /// Something that is not drawn reads it.
    bool leaves = false;
  };
  absl::InlinedVector<Output, 1> outputs;

  ValueId firstValue() const { return outputs.empty() ? ValueId() : outputs[0].value; }
};

/// Which item makes each value. The items are in topological order.
class Producers {
 public:
  static constexpr uint32_t none = UINT32_MAX;

  Producers(std::span<const Item> items, size_t valueCapacity);
  uint32_t operator[](ValueId value) const { return items_[value.index]; }

 private:
  std::vector<uint32_t> items_;
};

/// The items that an isolation leaves. All of them where its anchors are gone.
std::vector<Item> isolated(std::span<const Item> items, const Isolation& isolation, size_t valueCapacity);

/// Items in the order of their boxes.
struct Sequence {
  std::vector<uint32_t> items;
  /// Where each box's items start, and then the end.
  std::vector<uint32_t> starts;
};

/// Items with the same key become one box; several, where one would lie on a cycle. Shape arithmetic and the
/// preparation of weights move to just before their first reader.
Sequence arrange(std::span<const Item> items, const Producers& producers, std::span<const uint32_t> keys);
constexpr uint32_t noKey = UINT32_MAX;

}  // namespace graft
