#pragma once

#include "core/project/side_by_side.h"
#include "ui/widgets/grouped_model.h"

namespace graft::ui {

/// A diff's groups of changes, each with its sites; and after them what changed outside the nodes.
class ChangeModel : public GroupedModel {
 public:
  ChangeModel() : GroupedModel({"", ""}) {}

  void show(std::shared_ptr<const SideBySide> diff);
  Place placeOfChange(size_t index) const;
  /// For a group's own line, its first.
  std::optional<size_t> changeAt(Place place) const;

 protected:
  int groupCount() const override;
  int rowsIn(int group) const override;
  Cell cell(Place place, int column) const override;

 private:
  bool isOfNodes(int group) const { return group >= 0 && group < std::ssize(diff_->diff.groups); }

  std::shared_ptr<const SideBySide> diff_;
};

}  // namespace graft::ui
