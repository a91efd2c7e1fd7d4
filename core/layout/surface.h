// What a drawing is painted on: the window's canvas, or SVG.
#pragma once

#include <span>

#include "core/layout/font.h"
#include "core/layout/geometry.h"
#include "core/layout/palette.h"

namespace graft {

struct Style {
  Ink fill = Ink::None, stroke = Ink::None;
  float strokeWidth = 1;
  float fillOpacity = 1;
  bool isDashed = false;
};

/// All places are those of the drawing.
class Surface {
 public:
  Surface() = default;
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  virtual ~Surface() = default;

  /// `tip` is what a pointer on it should show, where the surface sees to that.
  virtual void rectangle(const Rect& rect, float radius, const Style& style, std::string_view tip) = 0;
  /// A chain of cubic Bézier curves.
  virtual void curve(std::span<const Point> route, Ink ink, float width) = 0;
  virtual void triangle(std::span<const Point, 3> corners, Ink ink) = 0;
  /// One line of printable text, which starts at the left of `place`, is as wide, and stands halfway up.
  virtual void text(const Rect& place, std::string_view words, Font font, Ink ink) = 0;
  /// Of all that follows.
  virtual void setOpacity(float opacity) = 0;
};

}  // namespace graft
