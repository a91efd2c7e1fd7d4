#pragma once

#include <QAbstractItemModel>

#include "core/layout/framing.h"
#include "ui/widgets/tallies.h"

namespace graft::ui {

/// The modules of the graph in view as a tree, with their nodes, matches and near misses.
class ModuleModel : public QAbstractItemModel {
 public:
  /// True if the rows are others now, and not only their cells.
  bool show(std::shared_ptr<const Scene> scene, Framing framing);
  void setTallies(std::vector<Tally> tallies);

  static ModuleId moduleAt(const QModelIndex& index);
  /// Of the module, or of the nearest around it that has a row.
  QModelIndex indexOf(ModuleId module) const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 4; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  const std::vector<Module>& modules() const { return scene_->picture().modules; }
  const std::vector<ModuleId>& childrenOf(ModuleId module) const { return children_[module ? module.index + 1 : 0]; }
  bool isClosed(ModuleId id) const { return isGroup(modules(), id) && !framing_.isOpen(modules(), id); }
  QString textOf(ModuleId id, int column) const;

  std::shared_ptr<const Scene> scene_ = std::make_shared<const Scene>();
  Framing framing_;
  /// Of the root, and then of each module.
  std::vector<std::vector<ModuleId>> children_{1};
  /// By module; -1 for one without nodes.
  std::vector<int> rows_;
  std::vector<Tally> tallies_;
};

}  // namespace graft::ui
