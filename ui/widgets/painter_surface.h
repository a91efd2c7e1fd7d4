#pragma once

#include <QPainter>

#include "core/layout/paint.h"
#include "ui/document/scene.h"

namespace graft::ui {

/// Paints drawings with Qt, in the theme's colours. The painter is in the drawing's coordinates, at that zoom.
class PainterSurface : public Surface {
 public:
  PainterSurface(QPainter& painter, double zoom);

  void rectangle(const Rect& rect, float radius, const Style& style, std::string_view tip) override;
  void curve(std::span<const Point> route, Ink ink, float width) override;
  void triangle(std::span<const Point, 3> corners, Ink ink) override;
  void text(const Rect& place, std::string_view words, Font font, Ink ink) override;
  void setOpacity(float opacity) override { painter_.setOpacity(opacity); }

 private:
  QColor colourOf(Ink ink) const { return rgbOf(ink, palette_); }
  QPen penOf(Ink ink, float width, bool isDashed = false) const;

  QPainter& painter_;
  /// Pixels of the device for one of the drawing.
  double scale_;
  const Palette& palette_;
  std::map<std::pair<int, bool>, QFont> fonts_;
};

void paintScene(QPainter& painter, const Scene& scene, const Overlay& overlay, const QRectF& area, double zoom);

}  // namespace graft::ui
