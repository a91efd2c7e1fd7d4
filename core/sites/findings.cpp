#include "core/sites/findings.h"

#include "core/base/text.h"
#include "core/sites/incremental_matcher.h"

namespace graft {

std::string Advice::text() const {
  return fmt::format("{} after {}", counted(sites, "more site matches", "more sites match"), remedy.text());
}

size_t Findings::openCount() const { return std::ranges::count(nearMisses, false, &Site::isSettled); }

std::vector<Findings> findSites(Model& model, const Rules& rules, const Rules& helpers, const std::stop_token& stop) {
  return takeFindings(IncrementalMatcher::once(model, rules, helpers, stop));
}

}  // namespace graft
