#pragma once

#include <QHBoxLayout>

#include "ui/canvas/canvas.h"

namespace graft::ui {

/// The canvas, with the way to its graph above it, a strip of its whole length on the right, and its key below.
class GraphPane : public QWidget {
 public:
  GraphPane(Document& document, Selection& selection);
  Canvas& canvas() const { return *canvas_; }
  /// Small buttons for these, before and after the trail.
  void addButtons(const QList<QAction*>& before, const QList<QAction*>& after);

  void setShowsKey(bool shows) { key_->setVisible(shows); }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  void showTrail();
  ModuleId moduleForTrail() const;

  Document& document_;
  Selection& selection_;
  Canvas* canvas_;
  QHBoxLayout* bar_;
  QHBoxLayout* trail_;
  QWidget* key_;
  /// The innermost module in the trail.
  ModuleId trailEnd_;
};

}  // namespace graft::ui
