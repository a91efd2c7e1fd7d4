#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <span>
#include <unordered_set>

#include "core/layout/dot.h"
#include "core/layout/picture.h"

namespace graft {

struct Rect {
  float left = 0, top = 0, right = 0, bottom = 0;

  float width() const { return right - left; }
  float height() const { return bottom - top; }
  bool isEmpty() const { return right <= left; }
  /// An empty one counts as nothing.
  Rect united(const Rect& other) const;
  Rect grown(float x, float y) const { return {left - x, top - y, right + x, bottom + y}; }
  bool intersects(const Rect& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

/// A picture with positions, in pixels.
struct Drawing {
  Picture picture;
  /// One for each box.
  std::vector<Rect> rects;
  /// All routes, and where each link's starts; then the end.
  std::vector<Point> points;
  std::vector<uint32_t> routeStarts;
  /// For each box, between which x its lines run just below it.
  std::vector<std::pair<float, float>> exits;
  /// How many segments it has, and how many of them stand in plain rows for now, since time ran out.
  size_t segments = 0, provisional = 0;

  /// Where a label of that width goes below a box, clear of its lines: the shape on the side that has more room, and
  /// a name on the other.
  Rect labelPlace(size_t box, float width, bool isShape) const;
  /// A chain of cubic Bézier curves from the edge of one box to the edge of the other.
  std::span<const Point> routeOf(size_t link) const {
    return std::span(points).subspan(routeStarts[link], routeStarts[link + 1] - routeStarts[link]);
  }
};

/// The corners of the arrowhead at the end of a route, its tip first.
std::array<Point, 3> arrowAt(std::span<const Point> route);

/// Lays out pictures. It remembers the segments that it has solved, and where it cut, so that a small change of the
/// picture moves little.
class Layouter {
 public:
  using Solver = std::function<DotSolution(const DotProblem&)>;

  /// The segments around the box that makes `focus`, or else around the first, are solved; others while time lasts.
  struct Haste {
    ValueId focus;
    std::chrono::milliseconds patience;
  };

  /// A segment for which `solver` throws an Error is laid out in plain rows.
  Drawing layOut(Picture picture, const Solver& solver = solveWithDot, std::optional<Haste> haste = {});

 private:
  std::vector<uint32_t> cut(const Picture& picture);

  std::map<DotProblem, DotSolution> solved_;
  /// The values of the last box of each segment, and what the picture was like.
  std::unordered_set<ValueId> cuts_;
  GraphId graph_;
  size_t boxes_ = 0;
};

}  // namespace graft
