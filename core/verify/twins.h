#pragma once

#include "core/graph/model.h"

namespace graft {

/// Whether the body that `other` has in the place of `body` computes its outputs in the same way, from the same inputs
/// and constants. With `namesHold`, two values of the main graphs that have one name count as the same.
bool hasTwinIn(const Model& other, const Model& model, GraphId body, bool namesHold);

}  // namespace graft
