#pragma once

#include <array>
#include <span>

#include "core/layout/geometry.h"
#include "core/layout/picture.h"

namespace graft {

/// What is left free around a drawing that is shown whole.
constexpr float drawingMargin = 12;

/// A picture with positions. Its main path runs down x = 0.
struct Drawing {
  Picture picture;
  /// One for each box.
  std::vector<Rect> rects;
  /// For each frame, all of it and its title.
  std::vector<Rect> frameRects, titleRects;
  /// All routes, and where each link's starts; then the end.
  std::vector<Point> points;
  std::vector<uint32_t> routeStarts;
  /// Around all of that.
  Rect bounds;

  /// Where its shape stands, below it. Empty where it has none.
  Rect shapeOf(size_t box) const;
  /// Empty where it has none.
  Rect chipOf(size_t box) const;
  /// A chain of cubic Bézier curves from the edge of one box to the edge of the other.
  std::span<const Point> routeOf(size_t link) const {
    return std::span(points).subspan(routeStarts[link], routeStarts[link + 1] - routeStarts[link]);
  }
};

/// Boxes, shapes and frames' titles overlap neither each other nor a line, and a frame holds only its own boxes.
Drawing layOut(Picture picture);

}  // namespace graft
