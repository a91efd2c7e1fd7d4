#pragma once

#include <map>

#include "core/sites/incremental_matcher.h"

namespace graft {

/// One rule's listed sites, with its near misses grouped by cause and by remedy.
class SiteGroups {
 public:
  void add(const SitePtr& site);
  void remove(const ListedSite& site);
  /// Fills in the lists, the causes and the advice.
  void writeTo(LiveFindings& findings) const;

 private:
  struct Group {
    SiteList sites;
    /// How many sites have each exact wording.
    std::map<std::string, size_t> wordings;
  };

  SiteList matches_, nearMisses_;
  /// By the rule that settles them, if any, and their cause.
  std::map<std::pair<std::string, std::string>, Group> byCause_;
  /// The sites that each remedy turns into matches.
  std::vector<std::pair<Remedy, SiteList>> byRemedy_;
};

}  // namespace graft
