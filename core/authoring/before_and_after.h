#pragma once

#include "core/layout/marks.h"
#include "core/match/site.h"
#include "core/verify/verification.h"

namespace graft {

/// One site before and after its rewrite.
struct BeforeAndAfter {
  struct Side {
    Picture picture;
    /// The nodes that go, or that come, and the rule's names.
    Marks marks;
    size_t changed = 0;
  };
  Side before, after;
  Verification verification;
};

/// Makes the rewrite, runs both sides, and takes it back. Throws where it cannot be made.
BeforeAndAfter beforeAndAfter(Model& model, const Rule& rule, const Site& site, const Checker& checker);

}  // namespace graft
