#include "core/sites/site_groups.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {
namespace {

/// "a Cast is in the way (twice); ...".
std::string listed(const std::vector<std::string>& sentences) {
  std::vector<std::string> distinct;
  for (const std::string& sentence : sentences) addOnce(distinct, sentence);
  for (std::string& sentence : distinct) {
    if (const auto times = std::ranges::count(sentences, sentence); times > 1)
      sentence += times == 2 ? " (twice)" : fmt::format(" ({} times)", times);
  }
  return join(distinct, "; ");
}

std::pair<std::string, std::string> keyOf(const Site& site) {
  return {site.settledBy, listed(mapped(site.differences, &Difference::cause))};
}

/// The cause with the wrong numbers in it.
std::string wordingOf(const Site& site) {
  const auto words = [](const Difference& d) {
    using enum DifferenceKind;
    return d.kind == Constant || d.kind == Attribute || (d.kind == Condition && !d.parts.empty()) ? d.message : d.cause;
  };
  return listed(mapped(site.differences, words));
}

}  // namespace

void SiteGroups::add(const SitePtr& site) {
  if (site->differences.empty()) {
    matches_.insert(site);
    return;
  }
  nearMisses_.insert(site);
  Group& group = byCause_[keyOf(*site)];
  group.sites.insert(site);
  ++group.wordings[wordingOf(*site)];
  for (const Remedy& remedy : site->remedies) {
    if (!remedy.completes || site->isOutranked) continue;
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
  const auto group = byCause_.find(keyOf(site));
  group->second.sites.erase(site.key);
  if (const auto wording = group->second.wordings.find(wordingOf(site)); --wording->second == 0)
    group->second.wordings.erase(wording);
  if (group->second.sites.empty()) byCause_.erase(group);
  for (const Remedy& remedy : site.remedies) {
    if (!remedy.completes || site.isOutranked) continue;
    const auto cured = std::ranges::find(byRemedy_, remedy, &std::pair<Remedy, SiteList>::first);
    cured->second.erase(site.key);
    if (cured->second.empty()) byRemedy_.erase(cured);
  }
}

void SiteGroups::writeTo(LiveFindings& findings) const {
  findings.matches = matches_;
  findings.nearMisses = nearMisses_;
  // Where all sites have the same wrong number, the cause says which.
  for (const auto& [key, group] : byCause_) {
    const auto& [settledBy, cause] = key;
    findings.causes.push_back(
        {group.wordings.size() == 1 ? group.wordings.begin()->first : cause, group.sites, settledBy});
  }
  std::ranges::sort(findings.causes, {}, [](const LiveCause& cause) {
    return std::tuple(!cause.settledBy.empty(), cause.sites.front().differences.size(), -std::ssize(cause.sites),
                      cause.sites.front().key);
  });

  auto cures = mapped(byRemedy_, [](const auto& entry) { return &entry; });
  std::ranges::sort(cures, {}, [](const auto* cure) {
    const ListedSite& first = cure->second.front();
    return std::pair(first.key, std::ranges::find(first.remedies, cure->first) - first.remedies.begin());
  });
  findings.advice = mapped(cures, [](const auto* cure) { return Advice{cure->first, cure->second.size()}; });
}

}  // namespace graft
