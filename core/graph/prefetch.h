#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {

/// What a visit reads: operators and links, or attributes and facts too.
enum class Visit : uint8_t { Links, Whole };

/// For a loop over `nodes` that has reached `current`, which refers into them. Most visits take less time than fetching
/// the node and its values from memory, so that is begun a few nodes ahead.
void prefetchAhead(const Model& model, std::span<const NodeId> nodes, const NodeId& current,
                   Visit visit = Visit::Whole);

}  // namespace graft
