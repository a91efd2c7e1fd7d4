// Applies rules until nothing matches.
#pragma once

#include <stop_token>

#include "core/base/error.h"
#include "core/match/site.h"

namespace graft {

/// The rules went on making work for each other. The message names them.
struct NeverSettles : Error {
  using Error::Error;
};

struct Rewrites {
  std::vector<Edit> edits;
  /// Sites that matched but were left, and why.
  std::vector<std::string> warnings;
};

/// Always applies the earliest rule that matches anywhere. Whatever it throws, the model is then as it was.
/// It leaves, with a warning, the sites that do not fit one SizeBudget.
/// With `mostRewrites`, makes only the first so many of those edits.
Rewrites applyRules(Model& model, const Rules& rules, const std::stop_token& stop = {}, size_t mostRewrites = SIZE_MAX);

/// Applies one rule once at each of these roots, where it matches.
Rewrites applyAt(Model& model, const Rule& rule, std::vector<NodeId> roots);

/// Applies one rule at one site that a scan of this model found. Throws where it cannot.
Edit applySite(Model& model, const Rule& rule, const Site& site);

void undoAll(Model& model, std::span<Edit> edits);
void redoAll(Model& model, std::span<Edit> edits);

/// Undoes edits when it goes out of scope.
class Trial {
 public:
  Trial(Model& model, std::span<Edit> edits) : model_(model), edits_(edits) {}
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { undoAll(model_, edits_); }  // NOLINT(bugprone-exception-escape): only lack of memory can throw.

 private:
  Model& model_;
  std::span<Edit> edits_;
};

}  // namespace graft
