#pragma once

#include <unordered_set>

#include "core/verify/check_rewrite.h"

namespace graft {

struct SiteChoice {
  /// Otherwise one built-in rewrite speaks for all of its kind. Each of a user's rules is always checked.
  bool each = false;
  /// Whether a run of the whole model has given evidence for what happens in the main graph and in `branchesRun`.
  bool isModelSame = false;
  std::vector<GraphId> branchesRun;
  /// The edits that this run went around.
  std::unordered_set<const Edit*> notRun;
  RealValues real;
};

/// What the sites read that checkSites() will run: first those of the user's rules.
std::vector<ValueId> inputsOfSites(const Model& model, std::span<Edit* const> edits);

/// Checks the sites of `edits`, all of which have been made, up to the first that differs. Lossy ones without a
/// `within` count as unchecked. It is `inconclusive` if a site is undecided, unless its rule is built in and the model
/// is same. Rewrites that are taken on trust are only counted.
Verification checkSites(Model& model, std::span<Edit* const> edits, const Checker& checker, const SiteChoice& choice);

}  // namespace graft
