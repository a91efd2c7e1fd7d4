// How sites look in a picture.
#pragma once

#include "core/layout/framing.h"
#include "core/layout/overlay.h"
#include "core/sites/incremental_matcher.h"

namespace graft {

struct FramedSite {
  const Rule* rule = nullptr;
  const Site* site = nullptr;
};

/// The sites of one rule that are not settled; or with none, the matches of all that do not overlap, clean-ups left
/// out.
std::vector<FramedSite> sitesToFrame(const std::vector<FindingsPtr>& all, const LiveFindings* only);

inline Tint tintOf(const Site& site) { return site.differences.empty() ? Tint::Good : Tint::Near; }
/// "✓ hardswish", "△ hardswish · 2 differences".
std::string tagOf(const Rule& rule, const Site& site);

/// Its nodes, the number of each difference on the node to blame, and the rule's names for its values. No frame.
Marks marksOf(const Site& site);

/// Adds the frames of sitesToFrame() whose roots are in sight, but for `except`, and counts the open sites of the same
/// rules that groups and chips hide.
void addSites(Overlay& overlay, const DrawingIndex& index, const std::vector<FindingsPtr>& all,
              const LiveFindings* only, const Site* except = nullptr);

/// Visits the root of each open site of one rule, or else of all.
template <class Visit>
void forEachOpenSite(const std::vector<FindingsPtr>& all, const LiveFindings* only, Visit visit) {
  for (const FindingsPtr& findings : all) {
    if (only && findings.get() != only) continue;
    for (const Site& site : findings->matches) visit(site.root, Tally{1, 0});
    for (const Site& site : findings->nearMisses) {
      if (!site.isSettled()) visit(site.root, Tally{0, 1});
    }
  }
}

/// The matches of the named rules.
std::vector<Bundle> bundlesOf(const std::vector<FindingsPtr>& all, const std::set<std::string>& rules);

}  // namespace graft
