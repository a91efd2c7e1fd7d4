// Remedies that start with a whole set of rules. They are tried once, on all of a model's copy, for all sites.
#pragma once

#include <stop_token>

#include "core/match/site.h"
#include "core/rules/library.h"

namespace graft {

struct NearMissRef {
  const Rule* rule = nullptr;
  Site* site = nullptr;
  /// If it is given, and the set leaves it, the match must have this node.
  NodeId through;
};

bool startsWithSet(const Remedy& remedy);

/// Whether the set could give the site a remedy that completes it, or a shorter one.
bool mayNeedSet(const Site& site);

/// Gives each site the remedy of the set, or of the set and then a conversion, where that makes it match. `edits` are
/// in effect, were made by the set's rules, and are all that it would make. The model is then fit for nothing else.
void addSetRemedies(Model& model, const RuleSet& set, std::span<const Edit> edits, size_t oldNodes,
                    std::span<const NearMissRef> misses, const std::stop_token& stop);

}  // namespace graft
