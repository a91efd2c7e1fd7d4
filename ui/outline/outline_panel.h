#pragma once

#include <QLabel>
#include <QTreeView>

#include "ui/document/selection.h"
#include "ui/outline/module_model.h"

namespace graft::ui {

/// The tree of modules. A click goes to one, and a double-click collapses or expands it in the graph.
class OutlinePanel : public QWidget {
 public:
  OutlinePanel(Document& document, Selection& selection, const QList<QAction*>& buttons);

  /// Out of sight, it costs nothing.
  void setInSight(bool inSight);

 private:
  void takeView();
  void takeSites();
  void followSelection();

  Document& document_;
  Selection& selection_;
  ModuleModel model_;
  QTreeView* tree_;
  QLabel* hint_;
  bool isInSight_ = false;
  uint64_t opening_ = 0;
  std::set<ModuleId> unfolded_;
  /// While the tree is made to follow the selection, it must not change it.
  bool following_ = false;
};

}  // namespace graft::ui
