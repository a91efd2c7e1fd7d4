// Places in a drawing, in pixels, with y growing downwards.
#pragma once

#include <algorithm>

namespace graft {

struct Point {
  float x = 0, y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator*(float factor) const { return {x * factor, y * factor}; }
};

struct Size {
  float width = 0, height = 0;
};

struct Rect {
  float left = 0, top = 0, right = 0, bottom = 0;

  static Rect at(Point corner, Size size) {
    return {corner.x, corner.y, corner.x + size.width, corner.y + size.height};
  }

  float width() const { return right - left; }
  float height() const { return bottom - top; }
  Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  bool isEmpty() const { return right <= left; }
  /// An empty one counts as nothing.
  Rect united(const Rect& other) const {
    if (isEmpty() || other.isEmpty()) return isEmpty() ? other : *this;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  Rect grown(float x, float y) const { return {left - x, top - y, right + x, bottom + y}; }
  Rect moved(Point way) const { return {left + way.x, top + way.y, right + way.x, bottom + way.y}; }
  bool intersects(const Rect& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
  bool contains(const Rect& other) const {
    return left <= other.left && other.right <= right && top <= other.top && other.bottom <= bottom;
  }
  bool contains(Point point) const { return contains(Rect{point.x, point.y, point.x, point.y}); }
};

}  // namespace graft
