#pragma once

#include "ui/document/selection.h"
#include "ui/widgets/graph_view.h"

namespace graft::ui {

/// The graph from top to bottom, with a mark for each site of the picked rule, or of all: a long one for a match, a
/// short one for a near miss.
class OverviewStrip : public QWidget {
 public:
  OverviewStrip(GraphView& view, Document& document, Selection& selection);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  QRectF track() const { return QRectF(rect()).adjusted(0, 10, 0, -18); }
  double toStrip(double y) const;

  GraphView& view_;
  Document& document_;
  Selection& selection_;
  /// Counted when they are next painted.
  std::vector<Tally> bands_;
};

}  // namespace graft::ui
