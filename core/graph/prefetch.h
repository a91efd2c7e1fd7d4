#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {

/// For a loop over `nodes` that has reached `current`, which refers into them. Most visits take less time than fetching
/// the node and its values from memory, so that is begun a few nodes ahead.
void prefetchAhead(const Model& model, std::span<const NodeId> nodes, const NodeId& current);

}  // namespace graft
