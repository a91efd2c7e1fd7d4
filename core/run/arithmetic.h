#pragma once

#include "core/run/feeds.h"

namespace graft {

/// The operations of one run of a node, where a multiplication and an addition are two. It is exact for products, and
/// an estimate for the rest. Nothing where a size or the operator is unknown.
std::optional<double> flopsOf(const Model& model, NodeId node, const RunSizes& sizes);

}  // namespace graft
