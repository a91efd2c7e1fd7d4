#include "ui/canvas/key_bar.h"

#include "ui/widgets/painter_surface.h"

namespace graft::ui {

KeyBar::KeyBar() {
  setObjectName("key");
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setMinimumHeight(1);
}

int KeyBar::paintOn(QPaintDevice& device) const {
  constexpr Point margin{12, 4};
  QPainter painter(&device);
  PainterSurface surface(painter, 1);
  return static_cast<int>(paintKey(surface, margin, static_cast<float>(width()) - 2 * margin.x).bottom + margin.y);
}

void KeyBar::paintEvent(QPaintEvent* /*event*/) { paintOn(*this); }

void KeyBar::resizeEvent(QResizeEvent* /*event*/) {
  QImage nowhere(1, 1, QImage::Format_RGB32);
  setFixedHeight(paintOn(nowhere));
}

}  // namespace graft::ui
