#pragma once

#include <QTreeView>

#include "ui/running/cost_model.h"

namespace graft::ui {

/// Gives each group two lines, so that its name has the whole width. The second has a bar, and the numbers.
class CostTable : public QTreeView {
 public:
  explicit CostTable(CostModel& model);

 protected:
  void drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;

 private:
  const CostModel& model_;
};

}  // namespace graft::ui
