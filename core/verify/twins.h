#pragma once

#include "core/graph/model.h"

namespace graft {

/// Whether some body of `other` computes the outputs of `body` in the same way, from the same inputs and constants.
/// With `namesHold`, two values of the main graphs that have one name count as the same.
bool hasTwinIn(const Model& other, const Model& model, GraphId body, bool namesHold);

}  // namespace graft
