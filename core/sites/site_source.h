// What finds one rule's sites, and then keeps them up to date.
#pragma once

#include <array>
#include <stop_token>

#include "core/match/site.h"

namespace graft {

/// Where a node stands in the model's order, as a value that outlives changes to it.
struct Position {
  GraphId graph;
  int64_t order = 0;
  NodeId node;

  static Position of(const Model& model, NodeId node) { return {model[node].graph, model[node].order, node}; }
  auto operator<=>(const Position&) const = default;
};

/// What a list of sites is sorted by.
struct SiteKey {
  /// Zeros for a match. For a near miss, lower is closer.
  std::array<int32_t, 4> distance{};
  Position root;
  /// Tells several matches at one root apart.
  int32_t ordinal = 0;

  auto operator<=>(const SiteKey&) const = default;
};

struct ListedSite : Site {
  SiteKey key;
};

struct SiteChanges {
  std::vector<SiteKey> gone;
  /// In the order of their keys. A site that may have changed is gone and has come.
  std::vector<std::shared_ptr<ListedSite>> come;
};

class Impact;
class LazyContextClasses;

class SiteSource {
 public:
  SiteSource() = default;
  SiteSource(const SiteSource&) = delete;
  SiteSource& operator=(const SiteSource&) = delete;
  virtual ~SiteSource() = default;

  /// Comes first, and once. Later calls may be given a twin of this rule.
  virtual SiteChanges findAll(const Rule& rule, const LazyContextClasses* classes, const std::stop_token& stop) = 0;
  /// Needs a source that was made to follow edits, and an impact of at least radiusOf(rule).
  virtual SiteChanges follow(const Rule& rule, const Impact& impact, const LazyContextClasses& classes) = 0;
  /// Whether a search stopped at its limit, so that sites may be missing.
  virtual bool gaveUp() const { return false; }
};

/// For a rule with a pattern.
std::unique_ptr<SiteSource> makePatternSource(const Model& model, bool followsEdits);

/// How many nodes upstream of its root a search for this rule may look.
int radiusOf(const Rule& rule);

}  // namespace graft
