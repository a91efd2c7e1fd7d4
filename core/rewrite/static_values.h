// Values that do not depend on the data that a model is run on.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// The nodes that make a constant of `value` when they are folded, producers first. Empty if it is one, or cannot be.
std::vector<NodeId> nodesToFold(const Model& model, ValueId value);

/// What keeps a value from being a constant.
struct Dependence {
  struct Axis {
    ValueId input;
    size_t axis = 0;
    bool operator==(const Axis&) const = default;
  };

  /// The model's inputs that it needs: those with a default, and those of one element.
  std::vector<ValueId> weights, options;
  /// The dynamic sizes that it needs of other inputs.
  std::vector<Axis> sizes;
  /// It needs more than those, or too much to tell.
  bool onData = false;
};
Dependence dependenceOf(const Model& model, std::vector<ValueId> values);

}  // namespace graft
