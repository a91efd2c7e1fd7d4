// The sites of all rules, and what they mean for each other: rivals, remedies, and near misses that another rule
// explains better. Private to core/sites.
//
// Each site is filed under the nodes that it concerns. When one comes or goes, it marks those filed under its nodes as
// stale, and settle() looks only at these. Published sites never change: a stale one is copied before it is written.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "core/sites/remedies.h"
#include "core/sites/site_groups.h"

namespace graft {

class TwinRules;

class SiteIndex {
 public:
  struct Entry;

  /// One rule's part. It must stay where it is until it is closed.
  struct RuleSites {
    const Rule* rule = nullptr;
    std::vector<std::unique_ptr<Entry>> entries;
    SiteGroups groups;
    /// The entries to look at again, and those that have left, until the next publish().
    std::vector<Entry*> stale;
    std::vector<std::unique_ptr<Entry>> withdrawn;
  };

  struct Entry {
    RuleSites* sites = nullptr;
    std::shared_ptr<ListedSite> site;
    /// What `groups` has.
    SitePtr shown;
    /// For a near miss: the nodes under which it is filed.
    std::vector<NodeId> concerned;
    /// For a match: its rivals, on their way into the site.
    std::vector<std::string> rivals;
    uint32_t index = 0;
    bool stale = false, withdrawn = false, hidden = false, needsTrial = false;
    /// Whether `site` has been published, and so must not change.
    bool frozen = false;
  };

  explicit SiteIndex(Model& model) : model_(model), obstacles_(model) {}

  void update(RuleSites& sites, SiteChanges changes);
  void close(RuleSites& sites);
  /// Forgets everything. No RuleSites may be used afterwards.
  void clear();
  /// Moves the sites to a twin of their rule.
  static void translate(RuleSites& sites, const TwinRules& twins);
  /// Marks the near misses whose remedies the edits may have changed.
  void follow(const Impact& impact);
  void retryAllRemedies();

  /// For as long as neither the index nor the model changes.
  RemedyFinder remedyFinder(const Rules& helpers, const ContextClasses* classes);

  /// Works out what is stale. If it is stopped, the next call goes on.
  void settle(std::span<RuleSites* const> rules, const Rules& helpers, const LazyContextClasses* classes,
              const std::stop_token& stop);
  /// Brings `groups` up to date, and returns whether it changed. Rules may publish side by side.
  static bool publish(RuleSites& sites, IncrementalMatcher::Update* changes);

 private:
  using Entries = absl::InlinedVector<Entry*, 2>;
  struct AtNode {
    /// The matches that have the node, and those of them that remove it.
    Entries holders, removers;
  };

  static void markStale(Entry& entry);
  static ListedSite& editable(Entry& entry);
  void file(Entry& entry);
  void withdraw(Entry& entry);
  void fileUnder(Entry& miss, std::vector<NodeId> nodes);
  void alertNeighbours(const Entry& entry);
  std::span<Entry* const> missesAt(NodeId node) const;
  bool belongsElsewhere(const Entry& miss) const;
  std::vector<std::string> rivalsOf(const Entry& match) const;

  Model& model_;
  Obstacles obstacles_;
  /// By node.
  std::vector<AtNode> matches_;
  absl::flat_hash_map<NodeId, Entries> misses_;
  /// Whether any entry is not stale. Until then nobody needs to be alerted.
  bool hasSettled_ = false;
};

}  // namespace graft
