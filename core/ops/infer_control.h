// What If, Loop and Scan make, from the facts that their bodies have.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// What holds for a value that may be either of two.
Facts common(const Facts& a, const Facts& b);

/// Where the values that a Loop or Scan carries from turn to turn stand. They are the node's first outputs.
struct Carried {
  size_t count = 0;
  /// Among the inputs of the node and of its body, and among the body's outputs.
  size_t firstInput = 0, firstOutput = 0;
};

/// Nothing for other operators, and for the Scan of opset 8, which has a batch.
std::optional<Carried> carriedBy(const Model& model, const Node& node);
/// The shape of one item of a Scan's scanned input.
std::optional<Shape> scannedItem(const Node& scan, size_t index, std::optional<Shape> shape);

/// The branch that an If takes if its condition has these facts, where they tell.
GraphId takenBranch(const Node& node, const Facts& condition);

Facts outputsOfIf(const Model& model, const Node& node, size_t index);
/// Also of a Scan.
Facts outputsOfLoop(const Model& model, const Node& node, size_t index);

}  // namespace graft
