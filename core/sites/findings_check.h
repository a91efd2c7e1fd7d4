#pragma once

#include "core/sites/incremental_matcher.h"

namespace graft {

/// For the self-check: aborts unless findings that came through caches say what fresh ones do.
void checkSameFindings(const std::vector<FindingsPtr>& cached, const std::vector<FindingsPtr>& fresh);

}  // namespace graft
