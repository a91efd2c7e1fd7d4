#pragma once

#include "core/ops/call.h"

namespace graft {

/// The `scales` of a Resize or Upsample, if they are known.
std::optional<std::vector<double>> scalesOf(const Call& call);

}  // namespace graft
