#pragma once

#include "core/history/workspace.h"

namespace graft {

/// The position after the last cut that is in effect, or else 0. From there on the model does the same job, so its time
/// can be compared.
size_t positionAfterLastCut(const Workspace& workspace);

}  // namespace graft
