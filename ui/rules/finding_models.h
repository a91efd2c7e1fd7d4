#pragma once

#include "core/base/names.h"
#include "core/session/snapshot.h"
#include "ui/widgets/grouped_model.h"

namespace graft::ui {

/// The rules by file, each with its switch and its counts. Those that need attention come first.
class RuleModel : public GroupedModel {
 public:
  using Switch = std::function<void(const std::string& rule, bool on)>;

  explicit RuleModel(Switch onSwitch) : GroupedModel({"", "match", "near", "done"}), onSwitch_(std::move(onSwitch)) {}

  /// Without `withIdle`, built-in rules that have found and done nothing are left out.
  void show(std::shared_ptr<const Snapshot> snapshot, bool withIdle);
  const LiveFindings* findingsAt(Place place) const {
    return place.row < 0 ? nullptr : groups_[place.group][place.row];
  }
  Place find(const LiveFindings* findings) const;

  Qt::ItemFlags flags(const QModelIndex& index) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

 protected:
  int groupCount() const override { return static_cast<int>(groups_.size()); }
  int rowsIn(int group) const override { return static_cast<int>(groups_[group].size()); }
  Cell cell(Place place, int column) const override;

 private:
  size_t count(const LiveFindings& findings, int column) const;
  bool isOn(const LiveFindings& findings) const { return snapshot_->findingsOf(findings.rule->name) != nullptr; }
  /// Null unless the index has a switch.
  const LiveFindings* switchAt(const QModelIndex& index) const;
  Cell nearCell(const LiveFindings& findings) const;

  Switch onSwitch_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::vector<std::vector<const LiveFindings*>> groups_;
  /// The built-in rules that have been applied and have no site left come last, if there are any.
  int finishedGroup_ = -1;
};

/// One rule's matches; and by cause its near misses, those that Apply all would leave it, and the settled ones.
class SiteModel : public GroupedModel {
 public:
  SiteModel() : GroupedModel({""}) {}

  void show(std::shared_ptr<const Snapshot> snapshot, const LiveFindings* findings);
  const LiveFindings* findings() const { return findings_; }
  /// Whether it shows all that the snapshot has for these findings.
  bool shows(const Snapshot* snapshot, const LiveFindings* findings) const;
  /// For a group, its first.
  const Site* siteAt(Place place) const;
  Place find(const Site& site) const;
  bool isSettled(int group) const { return causeOf(group) && !causeOf(group)->settledBy.empty(); }

 protected:
  int groupCount() const override;
  int rowsIn(int group) const override;
  Cell cell(Place place, int column) const override;

 private:
  /// Null for the group of matches.
  const LiveCause* causeOf(int group) const;

  std::shared_ptr<const Snapshot> snapshot_;
  const LiveFindings* findings_ = nullptr;
  std::vector<const LiveCause*> causes_;
  SharedEnds ends_;
};

}  // namespace graft::ui
