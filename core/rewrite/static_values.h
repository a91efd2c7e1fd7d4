// Values that do not depend on the data that a model is run on.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// The nodes that make a constant of `value` when they are folded, producers first. Empty if it is one, or cannot be.
std::vector<NodeId> nodesToFold(const Model& model, ValueId value);

/// What keeps a value from being a constant.
struct Dependence {
  /// The model's inputs that it needs: those with a default, those of one element, and those of which it needs only
  /// sizes.
  std::vector<ValueId> weights, options, shapes;
  /// It needs more than those, or too much to tell.
  bool onData = false;
};
Dependence dependenceOf(const Model& model, std::vector<ValueId> values);

}  // namespace graft
