// The layout of one segment, by Graphviz's dot.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace graft {

struct Point {
  float x = 0, y = 0;
};

/// Sizes, roles and edges only: no text from a model ever reaches Graphviz.
struct DotProblem {
  struct Vertex {
    /// Top and Bottom are points where an edge enters from the segment above, or leaves for the one below.
    enum class Place : uint8_t { Free, Top, Bottom };
    /// Minor is shape arithmetic.
    enum class Role : uint8_t { Main, Minor, Stub };
    int32_t width = 0, height = 0;
    Place place = Place::Free;
    Role role = Role::Main;
    auto operator<=>(const Vertex&) const = default;
  };
  std::vector<Vertex> vertices;
  /// From a lower index to a higher one.
  std::vector<std::pair<uint32_t, uint32_t>> edges;
  auto operator<=>(const DotProblem&) const = default;
};

/// In pixels, y growing downwards.
struct DotSolution {
  std::vector<Point> centres;
  /// For each edge, a chain of cubic Bézier curves: a start, and three points for each. May be empty.
  std::vector<std::vector<Point>> routes;
};

/// Runs Graphviz in this process, one call at a time. It cannot be cancelled. Throws if it fails.
DotSolution solveWithDot(const DotProblem& problem);

/// Plain rows, with no routes: for a segment that is too much for Graphviz.
DotSolution solveInRows(const DotProblem& problem);

constexpr float rankGap = 40;
constexpr float nodeGap = 30;

}  // namespace graft
