#pragma once

#include "ui/canvas/graph_view.h"

namespace graft::ui {

/// The graph from top to bottom, with a mark for each site: a long one for a match, a short one for a near miss.
class OverviewStrip : public QWidget {
 public:
  explicit OverviewStrip(GraphView& view);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  QRectF track() const { return QRectF(rect()).adjusted(0, 10, 0, -18); }
  double toStrip(double y) const;

  GraphView& view_;
};

}  // namespace graft::ui
