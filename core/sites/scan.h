// Searches a whole model, or the nodes around one, for one rule.
#pragma once

#include <stop_token>

#include "core/match/roots.h"
#include "core/sites/site_source.h"

namespace graft {

struct Scan {
  /// In the model's order. A match hides the smaller ones inside it.
  std::vector<Site> matches;
  /// Closest first, one for each site.
  std::vector<Site> nearMisses;
  /// Whether the search stopped at its step limit somewhere, so that sites may be missing.
  bool gaveUp = false;
};

/// `classes`, if given, must be those of the model as it is; they only save time.
Scan scan(const Model& model, const Rule& rule, const LazyContextClasses* classes = nullptr,
          const std::stop_token& stop = {});

/// The rule's closest attempt that has this node in it, however far off it is.
Site explain(const Model& model, const Rule& rule, NodeId node);

}  // namespace graft
