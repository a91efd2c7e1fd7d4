#pragma once

#include "core/match/attempt.h"

namespace graft {

struct AssessOptions {
  /// Stop at the first fault, and do not say what it is.
  bool firstFaultOnly = true;
  /// A call to treat as if it were marked `shared`.
  const Pattern* asIfShared = nullptr;
  const Observer* observer = nullptr;
};

/// Takes an attempt whose pattern has been laid over the graph through its conditions and its rewrite, and adds the
/// faults found there. False where the attempt is no site at all: its rewrite would change nothing, or it has a fault
/// and `firstFaultOnly` is set.
bool assess(const Model& model, Attempt& attempt, const AssessOptions& options);

/// The same for an attempt without faults whose plan and results are given. It finds every fault.
bool assessResults(const Model& model, Attempt& attempt);

}  // namespace graft
