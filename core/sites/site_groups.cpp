#include "core/sites/site_groups.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {
namespace {

std::string causeOf(const Site& site) { return join(mapped(site.differences, &Difference::cause), "; "); }

/// The cause with the wrong numbers in it.
std::string wordingOf(const Site& site) {
  const auto words = [](const Difference& d) {
    return d.kind == DifferenceKind::Constant || d.kind == DifferenceKind::Attribute ? d.message : d.cause;
  };
  return join(mapped(site.differences, words), "; ");
}

}  // namespace

void SiteGroups::add(const SitePtr& site) {
  if (site->differences.empty()) {
    matches_.insert(site);
    return;
  }
  nearMisses_.insert(site);
  Group& group = byCause_[causeOf(*site)];
  group.sites.insert(site);
  ++group.wordings[wordingOf(*site)];
  for (const Remedy& remedy : site->remedies) {
    if (!remedy.completes) continue;
    auto cured = std::ranges::find(byRemedy_, remedy, &std::pair<Remedy, SiteList>::first);
    if (cured == byRemedy_.end()) cured = byRemedy_.insert(cured, {remedy, {}});
    cured->second.insert(site);
  }
}

void SiteGroups::remove(const ListedSite& site) {
  if (site.differences.empty()) {
    matches_.erase(site.key);
    return;
  }
  nearMisses_.erase(site.key);
  const auto group = byCause_.find(causeOf(site));
  group->second.sites.erase(site.key);
  if (const auto wording = group->second.wordings.find(wordingOf(site)); --wording->second == 0)
    group->second.wordings.erase(wording);
  if (group->second.sites.empty()) byCause_.erase(group);
  for (const Remedy& remedy : site.remedies) {
    if (!remedy.completes) continue;
    const auto cured = std::ranges::find(byRemedy_, remedy, &std::pair<Remedy, SiteList>::first);
    cured->second.erase(site.key);
    if (cured->second.empty()) byRemedy_.erase(cured);
  }
}

void SiteGroups::writeTo(LiveFindings& findings) const {
  findings.matches = matches_;
  findings.nearMisses = nearMisses_;
  // Where all sites have the same wrong number, the cause says which.
  for (const auto& [cause, group] : byCause_)
    findings.causes.push_back({group.wordings.size() == 1 ? group.wordings.begin()->first : cause, group.sites});
  std::ranges::sort(findings.causes, {}, [](const LiveCause& cause) {
    return std::tuple(cause.sites.front().differences.size(), -std::ssize(cause.sites), cause.sites.front().key);
  });

  auto cures = mapped(byRemedy_, [](const auto& entry) { return &entry; });
  std::ranges::sort(cures, {}, [](const auto* cure) {
    const ListedSite& first = cure->second.front();
    return std::pair(first.key, std::ranges::find(first.remedies, cure->first) - first.remedies.begin());
  });
  findings.advice = mapped(cures, [](const auto* cure) { return Advice{cure->first, cure->second.size()}; });
}

}  // namespace graft
