#pragma once

#include "core/layout/layout.h"

namespace graft {

/// Around the last of `rects`, and the others that lie near it or near each other. A site may have a node at the other
/// end of the model, such as a shared size, and a frame around that too would cover everything. It reorders them.
Rect clusterOf(std::span<Rect> rects);

}  // namespace graft
