#pragma once

#include "core/graph/model.h"

namespace graft {

/// Gives the nodes of a graph that was just read their `order`, leaving a graph that is already sorted as it is. Each
/// cycle is cut at one edge, which then reads an undefined copy of its value. Returns the makers of those values.
std::vector<NodeId> orderNodes(Model& model, GraphId graph);

}  // namespace graft
