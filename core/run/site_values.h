#pragma once

#include "core/match/site.h"
#include "core/run/values.h"

namespace graft {

/// What flows through a site in one run of the whole model.
struct SiteValues {
  struct Row {
    /// The rule's name for it, or else the model's.
    std::string label;
    ComputedValue before;
    /// For a result of the rewrite: what it is once that is made, and the largest difference over the largest
    /// magnitude.
    std::optional<ComputedValue> after;
    double error = 0;
  };
  /// Inputs first, and results last. Constants are left out.
  std::vector<Row> rows;
  /// Without its values.
  ModelRun run;
};

/// For a match, it makes the rewrite and takes it back. Throws as runModel() does.
SiteValues valuesAt(Model& model, const Rule& rule, const Site& site, const Checker& checker);

}  // namespace graft
