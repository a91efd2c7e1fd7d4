#include "ui/widgets/painter_surface.h"

#include <QPainterPath>

#include "ui/style/theme.h"

namespace graft::ui {

PainterSurface::PainterSurface(QPainter& painter, double zoom)
    : painter_(painter),
      scale_(zoom * painter.device()->devicePixelRatioF()),
      palette_(theme().isDark ? darkPalette : lightPalette) {
  painter.setRenderHint(QPainter::Antialiasing);
}

/// Lines of one pixel are drawn many times faster than wider ones.
QPen PainterSurface::penOf(Ink ink, float width, bool isDashed) const {
  if (ink == Ink::None) return Qt::NoPen;
  return {colourOf(ink), width * scale_ < 1.6 ? 0 : width, isDashed ? Qt::DashLine : Qt::SolidLine};
}

void PainterSurface::rectangle(const Rect& rect, float radius, const Style& style, std::string_view /*tip*/) {
  QColor fill = colourOf(style.fill);
  fill.setAlphaF(style.fillOpacity);
  // Round corners cost much on a large area, and a frame's are too faint to miss.
  constexpr double largestRound = 40'000;
  const bool isFaint = style.fillOpacity < 0.1F && rect.width() * rect.height() * scale_ * scale_ > largestRound;
  const bool isSquare = radius * scale_ < 1.5;
  if (isSquare || isFaint) {
    painter_.setRenderHint(QPainter::Antialiasing, false);
    painter_.fillRect(qt(rect), fill);
    painter_.setRenderHint(QPainter::Antialiasing);
    if (style.stroke == Ink::None) return;
  }
  painter_.setPen(penOf(style.stroke, style.strokeWidth, style.isDashed));
  painter_.setBrush(isSquare || isFaint ? QBrush() : QBrush(fill));
  painter_.drawRoundedRect(qt(rect), isSquare ? 0 : radius, isSquare ? 0 : radius);
}

void PainterSurface::curve(std::span<const Point> route, Ink ink, float width) {
  QPainterPath path(qt(route[0]));
  for (size_t i = 1; i + 2 < route.size(); i += 3) {
    if (route[i].x == route[i + 1].x && route[i].y == route[i + 1].y) {
      path.lineTo(qt(route[i + 2]));
    } else {
      path.cubicTo(qt(route[i]), qt(route[i + 1]), qt(route[i + 2]));
    }
  }
  painter_.strokePath(path, penOf(ink, width));
}

void PainterSurface::triangle(std::span<const Point, 3> corners, Ink ink) {
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(colourOf(ink));
  painter_.drawConvexPolygon(std::array{qt(corners[0]), qt(corners[1]), qt(corners[2])}.data(), 3);
}

void PainterSurface::text(const Rect& place, std::string_view words, Font font, Ink ink) {
  // Words that keep their size on the screen may be thousands of the drawing's pixels high.
  constexpr float largest = 13;
  constexpr double belowMiddle = 0.36;
  const int size = static_cast<int>(std::min(font.size, largest));
  const double factor = font.size / static_cast<float>(size);
  const auto [known, isNew] = fonts_.try_emplace({size, font.isBold});
  if (isNew) known->second = drawingFont(size, font.isBold);
  const QTransform before = painter_.worldTransform();
  painter_.translate(place.left, place.centre().y + belowMiddle * font.size);
  painter_.scale(factor, factor);
  painter_.setFont(known->second);
  painter_.setPen(colourOf(ink));
  painter_.drawText(QPointF(), QString::fromUtf8(words));
  painter_.setWorldTransform(before);
}

void paintScene(QPainter& painter, const Scene& scene, const Overlay& overlay, const QRectF& area, double zoom) {
  PainterSurface surface(painter, zoom);
  paint(surface, scene, overlay, {plain(area), static_cast<float>(zoom)});
}

}  // namespace graft::ui
