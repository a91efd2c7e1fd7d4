// How sites look in a picture.
#pragma once

#include "core/layout/framing.h"
#include "core/layout/marks.h"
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

/// The matches of the named rules.
std::vector<Bundle> bundlesOf(const std::vector<FindingsPtr>& all, const std::set<std::string>& rules);

}  // namespace graft
