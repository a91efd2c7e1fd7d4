// The judge of a rule on one small graph, for written examples and for the search for counterexamples alike.
#pragma once

#include "core/graph/model.h"
#include "core/rules/rule.h"
#include "core/verify/verification.h"

namespace graft {

/// ONNX Runtime runs nothing older.
constexpr int oldestTestedOpset = 7;

struct RuleRun {
  enum class Outcome : uint8_t {
    Agrees,
    Fails,
    /// The engine declined to rewrite a site.
    Left,
    /// It ran, but its results show nothing.
    Inconclusive,
    NotRun,
  };
  Outcome outcome;
  std::string reason;
};

/// Applies the rule, and checks the whole model and each rewrite. The model stays rewritten.
RuleRun runRule(Model& model, const Rule& rule, const Checker& checker);

}  // namespace graft
