#pragma once

#include "core/history/provenance.h"
#include "core/report/figure.h"

namespace graft {

/// One rewrite of the history, drawn before and after.
struct Illustration {
  std::vector<Figure> figures;
  /// What stands at the site in the model as it is now.
  std::vector<NodeId> nodes;
};

/// Empty where the rewrite is not in effect. The workspace is as it was afterwards.
Illustration illustrate(Workspace& workspace, const RewriteNote& rewrite);

}  // namespace graft
