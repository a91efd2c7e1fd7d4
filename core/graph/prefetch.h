#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {

/// For a loop over `nodes` that has reached `position`. Most visits take less time than fetching the node and its
/// values from memory, so that is begun a few nodes ahead.
void prefetchAhead(const Model& model, std::span<const NodeId> nodes, size_t position);

}  // namespace graft
