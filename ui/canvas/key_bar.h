#pragma once

#include <QWidget>

namespace graft::ui {

/// Below the canvas, what its colours and signs mean.
class KeyBar : public QWidget {
 public:
  KeyBar();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  /// Returns the height that it needs.
  int paintOn(QPaintDevice& device) const;
};

}  // namespace graft::ui
