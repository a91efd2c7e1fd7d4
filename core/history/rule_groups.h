#pragma once

#include "core/diff/diff.h"
#include "core/history/workspace.h"

namespace graft {

/// Regroups the diff across these steps, so that each rewrite is one hunk, under the name of its rule. `earlier` is the
/// side that comes before them. What no rule did, such as a conversion, stays grouped as it was.
void groupByRule(ModelDiff& diff, std::span<const Step> steps, DiffSide earlier);

}  // namespace graft
