#include "core/authoring/suggestions.h"

#include "core/authoring/proposals.h"
#include "core/base/algorithm.h"

namespace graft {

Suggestions suggestionsFor(Model& model, const Library& library, const Rule& rule, bool hasMatches,
                           const std::vector<const Site*>& nearMisses, const Checker& checker) {
  constexpr size_t mostTried = 8;
  constexpr size_t mostOffered = 3;
  Suggestions result;
  if (rule.isPass) return result;
  std::vector<const Site*> sites = nearMisses;
  if (!hasMatches && sites.empty()) result.closest = closestAttempt(model, rule, checker.stop);
  // With enough changes any rule fits anywhere, and is then another rule.
  if (const auto& closest = result.closest;
      closest && !closest->isPartial &&
      std::cmp_greater_equal(
          closest->site.matchedCalls.size(),
          std::ranges::count_if(closest->site.differences, authoring::isMendable, &Difference::kind)))
    sites.push_back(&closest->site);
  std::erase_if(sites, [](const Site* site) {
    return std::ranges::none_of(site->differences, authoring::isMendable, &Difference::kind);
  });
  sites.resize(std::min(sites.size(), mostTried));

  Fixer fixer(model, library, rule, checker);
  for (const Site* site : sites) {
    if (std::ranges::any_of(result.fixes, [&](const Fix& fix) { return fix.completes(*site); })) continue;
    std::optional<Fix> fix = fixer.fixFor(*site);
    if (fix && !contains(mapped(result.fixes, &Fix::edits), fix->edits)) result.fixes.push_back(std::move(*fix));
  }
  // A change in more places is a wider guess, whatever it gains.
  const auto rank = [](const Fix& fix) {
    const bool isWrong = fix.check && fix.check->result == Verification::Result::Different;
    return std::tuple(isWrong, fix.fitting == 0, fix.changes,
                      -std::ssize(fix.gained) + static_cast<ptrdiff_t>(fix.lost));
  };
  std::ranges::stable_sort(result.fixes, {}, rank);
  std::erase_if(result.fixes, [fewest = result.fixes.empty() ? 0 : result.fixes[0].changes](const Fix& fix) {
    return fix.changes > fewest;
  });
  result.fixes.resize(std::min(result.fixes.size(), mostOffered));
  return result;
}

}  // namespace graft
