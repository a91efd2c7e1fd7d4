#pragma once

#include <QHBoxLayout>

#include "ui/canvas/canvas.h"

namespace graft::ui {

/// The canvas, with the way to its graph above it and an overview of the whole graph beside it.
class GraphPane : public QWidget {
 public:
  GraphPane(Document& document, Selection& selection);
  Canvas& canvas() const { return *canvas_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void showTrail();

  Document& document_;
  Canvas* canvas_;
  QHBoxLayout* trail_;
};

}  // namespace graft::ui
