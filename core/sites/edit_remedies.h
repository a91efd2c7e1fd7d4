// Edits of a model's interface that let more sites match. Each is tried on what Apply all would leave.
#pragma once

#include "core/edits/model_edit.h"
#include "core/sites/incremental_matcher.h"

namespace graft {

struct EditAdvice {
  ModelEdit edit;
  /// "Fix batch to 1", and "--fix batch=1".
  std::string title, option;
  /// How many more sites Apply all then rewrites, and how many nodes it leaves.
  size_t sites = 0, nodesAfter = 0;
  /// The near misses among those sites, each by its rule and its root.
  std::vector<std::pair<std::string, NodeId>> cured;

  /// "Fix batch to 1: 2 more sites match".
  std::string text() const;
  bool cures(const Rule& rule, const Site& site) const;
};

/// A near miss that Apply all would leave.
struct StayingSite {
  const Rule* rule = nullptr;
  const Site* site = nullptr;
  /// What stands for its root in the rewritten model.
  NodeId root;
};

/// `rules` have nothing left to do in `model`, which is as it was afterwards.
std::vector<EditAdvice> findEditRemedies(Model& model, const Rules& rules, std::span<const StayingSite> staying,
                                         bool mayFreeze, const std::stop_token& stop);

}  // namespace graft
