// The layout of one level of a picture: the inside of one frame, or what lies outside all frames.
#pragma once

#include <vector>

#include "core/layout/dag.h"
#include "core/layout/geometry.h"

namespace graft {

/// Sizes and edges only. It has no cycle, and the vertices may come in any order.
struct Level {
  struct Vertex {
    /// Top and Bottom are the points where a line enters the level's frame, and leaves it.
    enum class Kind : uint8_t { Box, Frame, Top, Bottom };
    Kind kind = Kind::Box;
    /// A box's, around its axis. Lines may end anywhere on its edge.
    Size size;
    /// All that it takes, to the left and to the right of its axis, and downwards.
    float left = 0, right = 0, height = 0;
    /// How far to the right of its axis a label reaches below it.
    float labelEnd = 0;
    float importance = 0;
    /// It stands by its reader, wherever its source is.
    bool follows = false;
    /// Something stands beside it, so that no line can turn into its side.
    bool isFlanked = false;
  };
  struct Edge {
    uint32_t from = 0, to = 0;
    /// Edges of one net come from the same point, and share their way as far as they can.
    uint32_t net = 0;
    /// At a frame, where the line passes its edge, from its axis.
    float fromX = 0, toX = 0;
    /// It is on the main path of the whole picture.
    bool isMain = false;
  };
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
};

/// The main path runs down x = 0, from y = 0.
struct Placement {
  /// For each vertex, where its axis meets its top.
  std::vector<Point> tops;
  /// For each edge, a chain of cubic Bézier curves: a start, and three points for each. Then the end.
  std::vector<Point> points;
  std::vector<uint32_t> routeStarts;
  Rect bounds;
};

/// No two vertices overlap, and no edge passes through a vertex or its label.
Placement place(const Level& level);

/// Adds a straight piece to a chain of curves. One that goes on downwards lengthens the piece before it.
void lineTo(std::vector<Point>& points, size_t first, Point end);

}  // namespace graft
