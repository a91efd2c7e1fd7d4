#pragma once

#include "core/session/snapshot.h"
#include "ui/widgets/grouped_model.h"

namespace graft::ui {

/// The rules by file, with their counts. Those with something to show come first.
class RuleModel : public GroupedModel {
 public:
  RuleModel() : GroupedModel({"", "match", "near", "done"}) {}

  /// Without `withIdle`, built-in rules that have found and done nothing are left out.
  void show(std::shared_ptr<const Snapshot> snapshot, bool withIdle);
  const LiveFindings* findingsAt(Place place) const {
    return place.row < 0 ? nullptr : groups_[place.group][place.row];
  }
  Place find(const LiveFindings* findings) const;

 protected:
  int groupCount() const override { return static_cast<int>(groups_.size()); }
  int rowsIn(int group) const override { return static_cast<int>(groups_[group].size()); }
  Cell cell(Place place, int column) const override;

 private:
  size_t count(const LiveFindings& findings, int column) const;

  std::shared_ptr<const Snapshot> snapshot_;
  std::vector<std::vector<const LiveFindings*>> groups_;
};

/// One rule's matches, and then its near misses by cause.
class SiteModel : public GroupedModel {
 public:
  SiteModel() : GroupedModel({""}) {}

  void show(std::shared_ptr<const Snapshot> snapshot, const LiveFindings* findings);
  const LiveFindings* findings() const { return findings_; }
  /// For a group, its first.
  const Site* siteAt(Place place) const;
  Place find(const Site& site) const;

 protected:
  int groupCount() const override;
  int rowsIn(int group) const override;
  Cell cell(Place place, int column) const override;

 private:
  /// Null for the group of matches.
  const LiveCause* causeOf(int group) const;

  std::shared_ptr<const Snapshot> snapshot_;
  const LiveFindings* findings_ = nullptr;
};

}  // namespace graft::ui
