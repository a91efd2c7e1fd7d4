#pragma once

#include "core/graph/model.h"

namespace graft {

/// The main graph; but one that only chooses between two bodies, or loops over one, says nothing of the model, and
/// gives way to the largest of them.
GraphId graphToStartWith(const Model& model);

}  // namespace graft
