// Chooses, among some rules, those that do not make one model slower on this machine.
#pragma once

#include "core/graph/model.h"
#include "core/rules/rule.h"
#include "core/run/latency.h"
#include "core/verify/verification.h"

namespace graft {

struct Tuning {
  /// In their old order.
  Rules kept;
  std::vector<SlowRule> leftOut;
};

/// Times the second model against the first. It may do so roughly where that shows no result of the kind that is
/// `sought`. Throws an Error where one cannot be run.
using Timer = std::function<Latency(const Model& first, const Model& second, Latency::Result sought)>;
Timer timerOf(const Checker& checker);

/// It rewrites only copies of the model. Throws where the model, or its result with all the rules, cannot be timed.
Tuning tune(const Model& model, const Rules& rules, const Timer& timer, const Checker& checker);

}  // namespace graft
