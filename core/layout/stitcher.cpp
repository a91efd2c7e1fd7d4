#include "core/layout/stitcher.h"

#include <array>
#include <cmath>

#include "core/base/algorithm.h"

namespace graft {
namespace {

using Place = DotProblem::Vertex::Place;
using Segment = Stitcher::Segment;

DotProblem::Vertex vertexFor(const Box& box) {
  using Role = DotProblem::Vertex::Role;
  const Role role = box.kind == Box::Kind::Stub ? Role::Stub : box.face->isMinor ? Role::Minor : Role::Main;
  return {box.face->width, box.face->height, Place::Free, role};
}

uint32_t rankIn(const std::vector<uint32_t>& boxes, uint32_t box) {
  return static_cast<uint32_t>(std::ranges::lower_bound(boxes, box) - boxes.begin());
}

/// A solved segment, where it stands in the whole.
struct Placed {
  const Segment* segment = nullptr;
  const DotSolution* solution = nullptr;
  /// Around its boxes, as they were solved.
  Rect body;
  Point offset;
  /// -1 where it is mirrored.
  float side = 1;

  /// Each side of a cut has a gap of its own, so the two are pressed into the room of one.
  Point moved(Point point) const {
    const float inside = std::clamp(point.y, body.top, body.bottom);
    return {side * point.x + offset.x, inside + (point.y - inside) * 0.4F + offset.y};
  }
  Point centre(size_t vertex) const { return moved(solution->centres[vertex]); }
  Point bottomPoint(size_t index) const {
    return centre(segment->problem.vertices.size() - segment->bottom.size() + index);
  }
  Rect rectOf(size_t vertex) const {
    const Point at{side * solution->centres[vertex].x + offset.x, solution->centres[vertex].y + offset.y};
    const DotProblem::Vertex& size = segment->problem.vertices[vertex];
    return Rect{at.x, at.y, at.x, at.y}.grown(static_cast<float>(size.width) / 2, static_cast<float>(size.height) / 2);
  }
};

float meanX(std::span<const Point> points) {
  float sum = 0;
  for (const Point point : points) sum += point.x;
  return sum / static_cast<float>(points.size());
}

void placeBelow(Placed& placed, const Placed* above) {
  const Segment& segment = *placed.segment;
  const std::span centres(placed.solution->centres);
  const size_t boxes = centres.size() - segment.top.size() - segment.bottom.size();
  for (size_t i = 0; i < boxes; ++i) placed.body = placed.body.united(placed.rectOf(segment.top.size() + i));
  const float middle = meanX(centres.subspan(segment.top.size(), boxes));
  const float entry = segment.top.empty() ? middle : meanX(centres.first(segment.top.size()));
  const float exit = segment.bottom.empty() ? middle : meanX(centres.last(segment.bottom.size()));
  float joint = 0;
  for (size_t i = 0; i < segment.top.size(); ++i)
    joint += above->bottomPoint(i).x / static_cast<float>(segment.top.size());
  // Left alone, a long model would wander sideways, out of the view of whoever scrolls down it. A segment that hangs
  // by one line is mirrored to lead back; any other is pulled back.
  constexpr float stray = 300;
  if (segment.top.size() == 1 && std::abs(joint) > stray && joint * (exit - entry) > 0) placed.side = -1;
  if (segment.top.size() > 1) joint -= (joint - std::clamp(joint, -stray, stray)) / 2;
  placed.offset.x = joint - placed.side * entry;
  const auto apart = [&](size_t point) { return above->bottomPoint(point).x - placed.centre(point).x; };
  // Lines that have to move sideways at the cut get the room for a gentle curve.
  float gap = rankGap;
  for (size_t i = 0; i < segment.top.size(); ++i)
    gap = std::max(gap, rankGap + std::min(std::abs(apart(i)) / 5, 3 * rankGap));
  placed.offset.y = (above ? above->offset.y + above->body.bottom + gap : 0) - placed.body.top;
}

/// Appends one edge of a segment to the route that began at `first`.
void addPiece(std::vector<Point>& points, size_t first, const Placed& placed, size_t edge) {
  const auto curveTo = [&](Point end) {
    const Point start = points.back();
    const float middle = (start.y + end.y) / 2;
    append(points, std::array{Point{start.x, middle}, Point{end.x, middle}, end});
  };
  const auto [from, to] = placed.segment->problem.edges[edge];
  const auto sideOf = [&](uint32_t vertex, float side) {
    const Point centre = placed.centre(vertex);
    return Point{centre.x, centre.y + side * static_cast<float>(placed.segment->problem.vertices[vertex].height) / 2};
  };
  const std::vector<Point>& piece = placed.solution->routes[edge];
  const size_t start = points.size();
  if (piece.size() >= 4 && piece.size() % 3 == 1) {
    for (const Point point : piece) points.push_back(placed.moved(point));
  } else {
    points.push_back(sideOf(from, 1));
    curveTo(sideOf(to, -1));
  }
  if (start == first) return;

  const auto cut = points.begin() + static_cast<ptrdiff_t>(start);
  const auto isShort = [](Point top, Point bottom) { return bottom.y - top.y < rankGap * 0.75F; };
  // A curve that only crosses the gap gives its end to its neighbour, so that lines part at their box as anywhere else.
  if (isShort(cut[-4], cut[-1])) {
    points.erase(cut - 3, cut + 1);
  } else if (isShort(cut[0], cut[3])) {
    points.erase(cut - 1, cut + 3);
  } else {
    // The two pieces meet halfway, upright, so that the cut leaves no kink.
    const Point meeting{(cut[-1].x + cut[0].x) / 2, (cut[-1].y + cut[0].y) / 2};
    cut[-2].x = cut[1].x = meeting.x;
    cut[-1] = meeting;
    points.erase(cut);
  }
}

/// A stub points upwards. Where dot would be free to put it above its source, it gets an edge from there, which is not
/// drawn.
void keepStubsBelowSources(Segment& segment, std::span<const Box> boxes) {
  auto& [vertices, edges] = segment.problem;
  const auto first = static_cast<uint32_t>(segment.top.size());
  std::vector<uint32_t> depths(vertices.size());
  const size_t drawn = edges.size();
  for (size_t i = segment.bottom.size(); i < drawn; ++i)
    depths[edges[i].second] = std::max(depths[edges[i].second], depths[edges[i].first] + 1);
  for (size_t i = segment.bottom.size(); i < drawn; ++i) {
    const auto [stub, reader] = edges[i];
    if (stub < first || boxes[stub - first].kind != Box::Kind::Stub) continue;
    const ValueId value = boxes[stub - first].value;
    const auto source = std::ranges::find_if(boxes.first(stub - first), [&](const Box& box) {
      return box.value == value && box.kind != Box::Kind::Stub && box.kind != Box::Kind::Output;
    });
    const auto vertex = first + static_cast<uint32_t>(source - boxes.begin());
    if (vertex != stub && depths[reader] <= depths[vertex] + 2) edges.emplace_back(vertex, stub);
  }
}

void findExits(Drawing& drawing) {
  constexpr float depth = 15;
  drawing.exits = mapped(drawing.rects, [](const Rect& rect) {
    const float middle = (rect.left + rect.right) / 2;
    return std::pair(middle, middle);
  });
  for (size_t i = 0; i < drawing.picture.links.size(); ++i) {
    const uint32_t box = drawing.picture.links[i].from;
    const std::span<const Point> route = drawing.routeOf(i);
    const Rect& rect = drawing.rects[box];
    // A line that leaves by the side, or nearly so, passes above the label.
    if (route[0].y < rect.bottom - 2) continue;
    const float slope = (route[2].x - route[0].x) / std::max(route[2].y - route[0].y, 1.0F);
    const float x = std::clamp(route[0].x + slope * depth, rect.left - depth, rect.right + depth);
    auto& [left, right] = drawing.exits[box];
    left = std::min({left, route[0].x, x});
    right = std::max({right, route[0].x, x});
  }
}

}  // namespace

Stitcher::Stitcher(const Picture& picture, const std::vector<uint32_t>& cuts)
    : picture_(picture), cuts_(cuts), segments_(cuts.size() - 1) {
  std::vector<uint32_t> lastReader(picture.boxes.size());
  for (const Link& link : picture.links) lastReader[link.from] = link.to;
  uint32_t link = 0;
  for (size_t i = 0; i < segments_.size(); ++i) {
    Segment& segment = segments_[i];
    auto& [vertices, edges] = segment.problem;
    if (i > 0) segment.top = segments_[i - 1].bottom;
    const auto crosses = [&](uint32_t box) { return lastReader[box] >= cuts[i + 1]; };
    std::ranges::copy_if(segment.top, std::back_inserter(segment.bottom), crosses);
    vertices.assign(segment.top.size(), {2, 2, Place::Top});
    for (uint32_t box = cuts[i]; box < cuts[i + 1]; ++box) {
      vertices.push_back(vertexFor(picture.boxes[box]));
      if (crosses(box)) segment.bottom.push_back(box);
    }
    for (const uint32_t box : segment.bottom) {
      edges.emplace_back(vertexOf(i, box), vertices.size());
      vertices.push_back({2, 2, Place::Bottom});
    }
    segment.firstLink = link;
    for (; link < picture.links.size() && picture.links[link].to < cuts[i + 1]; ++link)
      edges.emplace_back(vertexOf(i, picture.links[link].from), vertexOf(i, picture.links[link].to));
    keepStubsBelowSources(segment, std::span(picture.boxes).subspan(cuts[i], cuts[i + 1] - cuts[i]));
  }
}

uint32_t Stitcher::vertexOf(size_t segment, uint32_t box) const {
  const std::vector<uint32_t>& top = segments_[segment].top;
  return box < cuts_[segment] ? rankIn(top, box) : static_cast<uint32_t>(top.size()) + box - cuts_[segment];
}

void Stitcher::stitch(std::span<const DotSolution* const> solutions, Drawing& drawing) const {
  std::vector<Placed> placed(segments_.size());
  drawing.rects.reserve(picture_.boxes.size());
  for (size_t i = 0; i < segments_.size(); ++i) {
    placed[i] = {&segments_[i], solutions[i]};
    placeBelow(placed[i], i > 0 ? &placed[i - 1] : nullptr);
    for (uint32_t box = cuts_[i]; box < cuts_[i + 1]; ++box)
      drawing.rects.push_back(placed[i].rectOf(vertexOf(i, box)));
  }
  drawing.points.reserve(picture_.links.size() * 6);
  drawing.routeStarts.reserve(picture_.links.size() + 1);
  size_t last = 0;
  for (uint32_t index = 0; index < picture_.links.size(); ++index) {
    const Link& link = picture_.links[index];
    while (link.to >= cuts_[last + 1]) ++last;
    size_t segment = last;
    while (link.from < cuts_[segment]) --segment;
    const uint32_t first = drawing.routeStarts.emplace_back(static_cast<uint32_t>(drawing.points.size()));
    for (; segment < last; ++segment)
      addPiece(drawing.points, first, placed[segment], rankIn(segments_[segment].bottom, link.from));
    addPiece(drawing.points, first, placed[last], segments_[last].bottom.size() + index - segments_[last].firstLink);
  }
  drawing.routeStarts.push_back(static_cast<uint32_t>(drawing.points.size()));
  findExits(drawing);
}

}  // namespace graft
