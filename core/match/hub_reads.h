#pragma once

#include "core/graph/model.h"
#include "core/graph/read_set.h"

namespace graft {

/// Notes what one search reads above a hub, which is a value with many users. Every layer of a model may lie just below
/// such a value, and an edit above it concerns them only if their searches went that way.
class HubReads {
 public:
  explicit HubReads(NodeId root = {}) : root_(root) {}

  /// The search looks at what makes `value`.
  void read(const Model& model, const Value& value) {
    if (value.uses.size() > ReadSet::hubUsers && value.producer && value.producer != root_)
      order_ = std::max(order_, model[value.producer].order);
    if (isAbove(model, value.producer)) ReadSet::noteAboveHub(value.producer, false);
  }

  /// The search asks who else reads what `node` makes.
  void readUsers(const Model& model, NodeId node) const {
    if (isAbove(model, node)) ReadSet::noteAboveHub(node, true);
  }

  bool hasMetHub() const { return order_ != INT64_MIN; }

 private:
  bool isAbove(const Model& model, NodeId node) const { return hasMetHub() && node && model[node].order <= order_; }

  NodeId root_;
  int64_t order_ = INT64_MIN;
};

}  // namespace graft
