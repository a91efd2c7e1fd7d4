#pragma once

#include "ui/canvas/canvas.h"

namespace graft::ui {

/// Beside the canvas, a bracket along each open module in view. A click picks it, and a double-click closes it.
class ModuleGutter : public QWidget {
 public:
  ModuleGutter(Canvas& canvas, Selection& selection);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  struct Bracket {
    ModuleId module;
    /// It may reach beyond the widget.
    QRectF rect;
  };
  std::vector<Bracket> brackets() const;
  ModuleId moduleAt(QPointF point) const;

  Canvas& canvas_;
  Selection& selection_;
};

}  // namespace graft::ui
