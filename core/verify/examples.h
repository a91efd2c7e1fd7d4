// Runs the examples and counterexamples of rules.
#pragma once

#include "core/graph/model.h"
#include "core/rules/rule.h"
#include "core/verify/verification.h"

namespace graft {

struct ExampleResult {
  const Example* example = nullptr;
  /// Empty if it passed.
  std::string failure;
  /// Where it was built and tried, and where its rewrite was also run.
  std::vector<int> opsets, runAt;
};

/// Tries one example at every opset from 7 on that can express it.
ExampleResult runExample(const Rule& rule, const Example& example, const Checker& checker);

/// The example as a model. Throws where the opset cannot express it. With `computeConstants`, operators on constants
/// are computed, as in a rewrite.
Model buildExample(const Example& example, int opset, bool computeConstants);

}  // namespace graft
