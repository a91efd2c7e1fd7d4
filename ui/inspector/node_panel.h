#pragma once

#include <QGridLayout>

#include "core/inspect/details.h"
#include "ui/document/selection.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// The inspector: the picked node or module, or else the model.
class NodePanel : public Page {
 public:
  NodePanel(Document& document, Selection& selection);

  void setInSight(bool inSight);

 private:
  void ask();
  void show(const Details& details);
  void addRow(QGridLayout& grid, const Details::Row& row);

  Document& document_;
  Selection& selection_;
  /// It asks only while it can be seen.
  bool isOutdated_ = true, isInSight_ = false;
};

}  // namespace graft::ui
