// dot's time grows much faster than a graph's size, so a picture is cut where the fewest values are live, and dot runs
// on each segment. A value that crosses a cut gets a point on either side of it; the segments are stacked so that
// those points meet, and a link's pieces are joined. Repeated layers give equal segments, which are solved once.
#include "core/layout/layout.h"

#include <array>
#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/error.h"

namespace graft {
namespace {

using Place = DotProblem::Vertex::Place;

/// The index of the first box of each segment, and then the number of boxes.
std::vector<uint32_t> cutsOf(const Picture& picture) {
  constexpr uint32_t shortest = 50;
  constexpr uint32_t longest = 200;
  const auto count = static_cast<uint32_t>(picture.boxes.size());
  // For each cut, the boxes above it that something below it reads. An input or a stub belongs with its reader.
  std::vector<uint32_t> lastReader(count);
  for (const Link& link : picture.links) lastReader[link.from] = std::max(lastReader[link.from], link.to);
  std::vector<int> live(count + 2);
  for (uint32_t i = 0; i < count; ++i) {
    if (lastReader[i] <= i) continue;
    const int weight = picture.boxes[i].kind == Box::Kind::Stub ? 100 : 1;
    live[i + 1] += weight;
    live[lastReader[i] + 1] -= weight;
  }
  for (uint32_t i = 1; i <= count; ++i) live[i] += live[i - 1];

  std::vector<uint32_t> cuts{0};
  while (count - cuts.back() > longest) {
    const auto first = live.begin() + cuts.back() + shortest;
    cuts.push_back(static_cast<uint32_t>(std::min_element(first, first + (longest - shortest)) - live.begin()));
  }
  cuts.push_back(count);
  return cuts;
}

struct Segment {
  DotProblem problem;
  /// The vertex of its first box. The points on top come before, and those at the bottom after the boxes.
  uint32_t firstVertex = 0;
  /// By the box whose output crosses there.
  std::map<uint32_t, uint32_t> top, bottom;
  /// By the vertices at its ends.
  std::map<std::pair<uint32_t, uint32_t>, size_t> edges;
  const DotSolution* solution = nullptr;
  Point offset;

  size_t edge(uint32_t from, uint32_t to) {
    const auto [entry, isNew] = edges.try_emplace({from, to}, problem.edges.size());
    if (isNew) problem.edges.emplace_back(from, to);
    return entry->second;
  }
  Point centre(uint32_t vertex) const { return moved(solution->centres[vertex]); }
  Point moved(Point point) const { return {point.x + offset.x, point.y + offset.y}; }
};

class Stitcher {
 public:
  explicit Stitcher(const Picture& picture) : picture_(picture), cuts_(cutsOf(picture)), segments_(cuts_.size() - 1) {
    for (const Link& link : picture.links) {
      for (size_t i = segmentOf(link.from); i < segmentOf(link.to); ++i)
        segments_[i].bottom[link.from] = segments_[i + 1].top[link.from] = 0;
    }
    for (size_t i = 0; i < segments_.size(); ++i) addVertices(i);
    for (const Link& link : picture.links)
      forEachPiece(link, [](Segment& segment, uint32_t from, uint32_t to) { segment.edge(from, to); });
  }

  std::vector<Segment>& segments() { return segments_; }

  void stack() {
    float floor = 0;
    for (size_t i = 0; i < segments_.size(); ++i) {
      Segment& segment = segments_[i];
      if (segment.problem.vertices.empty()) continue;
      const auto apart = [&](const auto& entry) {
        return segments_[i - 1].centre(segments_[i - 1].bottom.at(entry.first)).x - segment.centre(entry.second).x;
      };
      float shift = 0;
      for (const auto& entry : segment.top) shift += apart(entry) / static_cast<float>(segment.top.size());
      segment.offset.x = shift;
      // Lines that have to move sideways at the cut get the room for a gentle curve.
      float gap = segment.top.empty() ? rankGap : 0;
      for (const auto& entry : segment.top) gap = std::max(gap, std::min(std::abs(apart(entry)) / 2, 4 * rankGap));
      const auto [top, bottom] = extent(segment);
      segment.offset.y = floor + gap - top;
      floor = segment.offset.y + bottom;
    }
  }

  Point centreOf(uint32_t box) const { return segments_[segmentOf(box)].centre(vertexOf(box)); }

  std::vector<Point> routeOf(const Link& link) {
    std::vector<Point> route;
    const auto curveTo = [&](Point end) {
      const Point start = route.back();
      const float middle = (start.y + end.y) / 2;
      append(route, std::array{Point{start.x, middle}, Point{end.x, middle}, end});
    };
    forEachPiece(link, [&](Segment& segment, uint32_t from, uint32_t to) {
      const std::vector<Point>& piece = segment.solution->routes[segment.edge(from, to)];
      const auto edgeOf = [&](uint32_t vertex, float side) {
        return Point{segment.centre(vertex).x,
                     segment.centre(vertex).y + side * static_cast<float>(segment.problem.vertices[vertex].height) / 2};
      };
      const bool usable = piece.size() >= 4 && piece.size() % 3 == 1;
      const Point start = usable ? segment.moved(piece[0]) : edgeOf(from, 1);
      if (route.empty()) {
        route.push_back(start);
      } else {
        curveTo(start);
      }
      if (!usable) curveTo(edgeOf(to, -1));
      for (size_t i = 1; usable && i < piece.size(); ++i) route.push_back(segment.moved(piece[i]));
    });
    return route;
  }

 private:
  size_t segmentOf(uint32_t box) const { return std::ranges::upper_bound(cuts_, box) - cuts_.begin() - 1; }
  uint32_t vertexOf(uint32_t box) const { return segments_[segmentOf(box)].firstVertex + box - cuts_[segmentOf(box)]; }

  void addVertices(size_t index) {
    Segment& segment = segments_[index];
    std::vector<DotProblem::Vertex>& vertices = segment.problem.vertices;
    const auto addPoints = [&](std::map<uint32_t, uint32_t>& points, Place place) {
      for (auto& [box, vertex] : points) {
        vertex = static_cast<uint32_t>(vertices.size());
        vertices.push_back({2, 2, place});
      }
    };
    addPoints(segment.top, Place::Top);
    segment.firstVertex = static_cast<uint32_t>(vertices.size());
    for (uint32_t box = cuts_[index]; box < cuts_[index + 1]; ++box)
      vertices.push_back({picture_.boxes[box].width, picture_.boxes[box].height});
    addPoints(segment.bottom, Place::Bottom);
  }

  template <class Visit>
  void forEachPiece(const Link& link, Visit visit) {
    const size_t first = segmentOf(link.from);
    const size_t last = segmentOf(link.to);
    for (size_t i = first; i <= last; ++i) {
      Segment& segment = segments_[i];
      visit(segment, i == first ? vertexOf(link.from) : segment.top.at(link.from),
            i == last ? vertexOf(link.to) : segment.bottom.at(link.from));
    }
  }

  static std::pair<float, float> extent(const Segment& segment) {
    float top = INFINITY;
    float bottom = -INFINITY;
    for (size_t i = 0; i < segment.problem.vertices.size(); ++i) {
      const float half = static_cast<float>(segment.problem.vertices[i].height) / 2;
      top = std::min(top, segment.solution->centres[i].y - half);
      bottom = std::max(bottom, segment.solution->centres[i].y + half);
    }
    return {top, bottom};
  }

  const Picture& picture_;
  std::vector<uint32_t> cuts_;
  std::vector<Segment> segments_;
};

DotSolution solve(const DotProblem& problem, const Layouter::Solver& solver) {
  constexpr size_t mostEdges = 800;
  try {
    if (!problem.vertices.empty() && problem.edges.size() <= mostEdges) return solver(problem);
  } catch (const Error&) {
    return solveInRows(problem);
  }
  return solveInRows(problem);
}

}  // namespace

Drawing Layouter::layOut(Picture picture, const Solver& solver) {
  constexpr size_t mostRemembered = 4000;
  if (solved_.size() > mostRemembered) solved_.clear();
  Drawing drawing{std::move(picture)};
  Stitcher stitcher(drawing.picture);
  for (Segment& segment : stitcher.segments()) {
    auto found = solved_.find(segment.problem);
    if (found == solved_.end()) found = solved_.emplace(segment.problem, solve(segment.problem, solver)).first;
    segment.solution = &found->second;
  }
  stitcher.stack();
  for (uint32_t box = 0; box < drawing.picture.boxes.size(); ++box) drawing.centres.push_back(stitcher.centreOf(box));
  drawing.routes = mapped(drawing.picture.links, [&](const Link& link) { return stitcher.routeOf(link); });
  return drawing;
}

}  // namespace graft
