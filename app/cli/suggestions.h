// Prints fixes and closest attempts.
#pragma once

#include "core/sites/findings.h"

namespace graft::cli {

/// The fixes for a rule, under its near misses.
void printFixes(const Findings& findings);

/// All that there is to say of a rule without a site, if it has a closest attempt.
void printClosestAttempt(const Findings& findings);

}  // namespace graft::cli
