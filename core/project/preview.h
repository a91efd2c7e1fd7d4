#pragma once

#include "core/match/site.h"
#include "core/verify/verification.h"

namespace graft {

/// What applying one match would do.
struct Preview {
  std::vector<std::string> removed, added;
  /// What those leave out, in a sentence; empty if nothing.
  std::string omitted;
  Verification verification;
};

/// The model is as it was afterwards.
Preview previewOf(Model& model, const Rule& rule, const Site& site, const Checker& checker);

}  // namespace graft
