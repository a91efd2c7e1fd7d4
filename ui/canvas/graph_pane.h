#pragma once

#include <QHBoxLayout>

#include "ui/canvas/canvas.h"

namespace graft::ui {

/// The canvas, with the way to its graph above it, its modules on the left and an overview on the right.
class GraphPane : public QWidget {
 public:
  GraphPane(Document& document, Selection& selection);
  Canvas& canvas() const { return *canvas_; }
  /// Small buttons for these, before and after the trail.
  void addButtons(const QList<QAction*>& before, const QList<QAction*>& after);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void showTrail();

  Document& document_;
  Selection& selection_;
  Canvas* canvas_;
  QHBoxLayout* bar_;
  QHBoxLayout* trail_;
};

}  // namespace graft::ui
