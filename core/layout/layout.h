#pragma once

#include <functional>
#include <map>

#include "core/layout/dot.h"
#include "core/layout/picture.h"

namespace graft {

/// A picture with positions, in pixels.
struct Drawing {
  Picture picture;
  /// One for each box.
  std::vector<Point> centres;
  /// One for each link: a chain of cubic Bézier curves from the edge of one box to the edge of the other.
  std::vector<std::vector<Point>> routes;
};

/// Lays out pictures, and remembers the segments that it has solved.
class Layouter {
 public:
  using Solver = std::function<DotSolution(const DotProblem&)>;

  /// A segment for which `solver` throws an Error is laid out in plain rows.
  Drawing layOut(Picture picture, const Solver& solver);

 private:
  std::map<DotProblem, DotSolution> solved_;
};

}  // namespace graft
