#pragma once

#include <stop_token>

#include "core/history/provenance.h"
#include "core/report/figure.h"

namespace graft {

class Session;

/// One rewrite of the history, drawn before and after.
struct Illustration {
  std::vector<Figure> figures;
  /// What stands at the site in the model as it is now.
  std::vector<NodeId> nodes;
};

/// Empty where the rewrite is not in effect. The session is as it was afterwards.
Illustration illustrate(Session& session, const RewriteNote& rewrite, const std::stop_token& stop);

}  // namespace graft
