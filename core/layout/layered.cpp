// A layered layout in three stages: ranks (ranks.cpp), columns (columns.cpp), and here the heights and the lines.
// Within a rank a line only runs straight down, in a lane or within its own vertex, and it turns in the gaps between
// ranks, where nothing else is. So it meets no box and no label. Each stage is about linear; the price is that
// crossings are only reduced, and that a piece never straddles the main path.
#include "core/layout/layered.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/layout/ranks.h"

namespace graft {
namespace {

using namespace layered;
using Kind = Level::Vertex::Kind;

/// How near to a corner a line may end.
constexpr float cornerRoom = 16;
/// The straight end of a line, which holds the arrowhead.
constexpr float arrowRoom = 8;

class Router {
 public:
  explicit Router(const Level& level)
      : level_(level), ranking_(rank(level)), columns_(arrange(level, ranking_)), ends_(level.edges.size()) {}

  Placement run() && {
    for (uint32_t edge = 0; edge < ends_.size(); ++edge) chooseStart(edge);
    for (uint32_t v = 0; v < level_.vertices.size(); ++v) chooseEnds(v);
    chooseHeights();
    for (uint32_t edge = 0; edge < ends_.size(); ++edge) route(edge);
    placement_.routeStarts.push_back(static_cast<uint32_t>(placement_.points.size()));
    return std::move(placement_);
  }

 private:
  struct Ends {
    float start = 0, end = 0;
    /// It passes the top of its box, and turns into its side.
    bool entersSide = false;
  };

  uint32_t rankOf(uint32_t vertex) const { return ranking_.ranks[vertex]; }

  /// Where an edge runs in a rank above its end.
  float xOf(uint32_t index, uint32_t rank) const {
    const uint32_t below = rank - rankOf(level_.edges[index].from);
    if (below == 0) return ends_[index].start;
    return columns_.firstLanes[index] == noIndex ? 0 : columns_.xs[columns_.firstLanes[index] + below - 1];
  }
  float lastXOf(uint32_t index) const { return xOf(index, rankOf(level_.edges[index].to) - 1); }

  static float reachOf(const Level::Vertex& vertex) { return std::max(vertex.size.width / 2 - cornerRoom, 0.0F); }

  void chooseStart(uint32_t index) {
    const Level::Edge& edge = level_.edges[index];
    const Level::Vertex& from = level_.vertices[edge.from];
    const float axis = columns_.xs[edge.from];
    const uint32_t next = rankOf(edge.from) + 1;
    const float aim = next < rankOf(edge.to) ? xOf(index, next) : columns_.xs[edge.to] + edge.toX;
    const float offset = std::clamp(aim - axis, -reachOf(from), reachOf(from));
    ends_[index].start = axis + edge.fromX + (offset > 0 && offset < from.labelEnd + 4 ? 0 : offset);
  }

  /// Lines from one side end next to each other, and the outermost turns into the box's side if it has room.
  void chooseEnds(uint32_t v) {
    constexpr float widestStep = 10;
    constexpr float sideRoom = 14;
    const Level::Vertex& vertex = level_.vertices[v];
    const float axis = columns_.xs[v];
    const float reach = reachOf(vertex);
    const std::span<const uint32_t> into = ranking_.into[v];
    for (const uint32_t index : into) {
      const float offset = ranking_.isSpineEdge[index] || into.size() == 1 ? 0 : lastXOf(index) - axis;
      ends_[index] = {ends_[index].start, axis + level_.edges[index].toX + std::clamp(offset, -reach, reach)};
    }
    if (vertex.kind != Kind::Box || into.size() < 2) return;
    for (const float side : {-1.0F, 1.0F}) {
      std::vector<uint32_t> edges;
      std::ranges::copy_if(into, std::back_inserter(edges), [&](uint32_t index) {
        return !ranking_.isSpineEdge[index] && side * (lastXOf(index) - axis) >= reach;
      });
      std::ranges::sort(edges, {}, [&](uint32_t index) { return -side * lastXOf(index); });
      const float step = std::min(widestStep, reach / static_cast<float>(edges.size() + 1));
      float offset = reach;
      for (const uint32_t index : edges) {
        const float x = lastXOf(index);
        const auto [left, right] = columns_.clearances[v];
        if (index == edges[0] && !vertex.isFlanked && side * (x - axis) >= vertex.size.width / 2 + sideRoom &&
            x > left + sideRoom / 2 && x < right - sideRoom / 2) {
          ends_[index] = {ends_[index].start, x, true};
        } else {
          ends_[index].end = axis + side * std::exchange(offset, offset - step);
        }
      }
    }
  }

  /// A gap is as high as its widest turn needs.
  void chooseHeights() {
    constexpr float straightGap = 9;
    constexpr float lowestTurn = 14;
    constexpr float highestTurn = 60;
    std::vector<float> heights(ranking_.count);
    std::vector<float> turns(ranking_.count);
    std::vector<bool> hasBox(ranking_.count + 1);
    for (uint32_t v = 0; v < level_.vertices.size(); ++v) {
      heights[rankOf(v)] = std::max(heights[rankOf(v)], level_.vertices[v].height);
      hasBox[rankOf(v)] = hasBox[rankOf(v)] || level_.vertices[v].height > 0;
    }
    for (uint32_t index = 0; index < ends_.size(); ++index) {
      const uint32_t end = rankOf(level_.edges[index].to);
      for (uint32_t rank = rankOf(level_.edges[index].from); rank < end; ++rank) {
        const float next = rank + 1 < end ? xOf(index, rank + 1) : ends_[index].end;
        turns[rank] = std::max(turns[rank], std::abs(next - xOf(index, rank)));
      }
    }
    float y = 0;
    for (uint32_t rank = 0; rank < ranking_.count; ++rank) {
      rows_.push_back({y, y + heights[rank], hasBox[rank] ? arrowRoom : 0});
      const float turn = turns[rank] < 0.5F ? 0 : std::min(lowestTurn + turns[rank] / 12, highestTurn);
      y += heights[rank] + (hasBox[rank + 1] ? straightGap : 0) + std::ceil(turn);
    }
    for (uint32_t v = 0; v < level_.vertices.size(); ++v) {
      const Level::Vertex& vertex = level_.vertices[v];
      const Row& row = rows_[rankOf(v)];
      // In a high rank, what has no source stands near its reader.
      const Point top{columns_.xs[v], ranking_.into[v].empty() ? row.bottom - vertex.height : row.top};
      placement_.tops.push_back(top);
      placement_.bounds =
          placement_.bounds.united({top.x - vertex.left - 1, top.y, top.x + vertex.right + 1, top.y + vertex.height});
    }
    for (const float x : columns_.xs) placement_.bounds = placement_.bounds.united({x - 1, 0, x + 1, 0});
  }

  void route(uint32_t index) {
    const Level::Edge& edge = level_.edges[index];
    const Ends& ends = ends_[index];
    std::vector<Point>& points = placement_.points;
    const uint32_t first = placement_.routeStarts.emplace_back(static_cast<uint32_t>(points.size()));
    points.push_back({ends.start, placement_.tops[edge.from].y + level_.vertices[edge.from].size.height});
    const uint32_t end = rankOf(edge.to);
    for (uint32_t rank = rankOf(edge.from); rank < end; ++rank) {
      const float x = points.back().x;
      const float next = rank + 1 < end ? xOf(index, rank + 1) : ends.end;
      if (std::abs(next - x) < 0.5F) continue;
      const float top = rows_[rank].bottom;
      const float bottom = rows_[rank + 1].top - rows_[rank + 1].lead;
      lineTo(points, first, {x, top});
      append(points, std::array{Point{x, (top + bottom) / 2 + (bottom - top) / 4},
                                Point{next, (top + bottom) / 2 - (bottom - top) / 4}, Point{next, bottom}});
    }
    const Point top = placement_.tops[edge.to];
    const float x = points.back().x;
    if (!ends.entersSide) {
      lineTo(points, first, {x, top.y});
      return;
    }
    const Size size = level_.vertices[edge.to].size;
    const float side = x < top.x ? -1.0F : 1.0F;
    const Point tip{top.x + side * size.width / 2, top.y + size.height / 2};
    const float radius = std::min({std::abs(tip.x - x) - arrowRoom, size.height / 2, 12.0F});
    lineTo(points, first, {x, tip.y - radius});
    const Point corner{x, tip.y};
    append(points, std::array{Point{x, tip.y - radius / 2}, corner + Point{-side * radius / 2, 0},
                              corner + Point{-side * radius, 0}});
    lineTo(points, first, tip);
  }

  struct Row {
    float top = 0, bottom = 0;
    /// How far above it lines have to be straight.
    float lead = 0;
  };

  const Level& level_;
  Ranking ranking_;
  Columns columns_;
  std::vector<Ends> ends_;
  std::vector<Row> rows_;
  Placement placement_;
};

}  // namespace

Placement place(const Level& level) { return level.vertices.empty() ? Placement() : Router(level).run(); }

void lineTo(std::vector<Point>& points, size_t first, Point end) {
  const auto isAbove = [&](Point point) { return std::abs(point.x - end.x) < 0.01F; };
  if (points.size() >= first + 4 && std::ranges::all_of(std::span(points).last(4), isAbove))
    points.resize(points.size() - 3);
  const Point start = points.back();
  append(points, std::array{start, start, end});
}

}  // namespace graft
