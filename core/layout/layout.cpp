// dot's time grows much faster than a graph's size, so a picture is cut where the fewest values are live, and dot runs
// on each segment. Repeated layers give equal segments, which are solved once.
#include "core/layout/layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/layout/stitcher.h"

namespace graft {
namespace {

/// For each place between boxes, how bad a cut there would be.
std::vector<int> costsOfCuts(const Picture& picture) {
  const size_t count = picture.boxes.size();
  std::vector<uint32_t> lastReader(count);
  for (const Link& link : picture.links) lastReader[link.from] = link.to;
  std::vector<int> costs(count + 2);
  for (uint32_t i = 0; i < count; ++i) {
    if (lastReader[i] <= i) continue;
    const int weight = picture.boxes[i].kind == Box::Kind::Stub ? 100 : picture.boxes[i].face->isMinor ? 2 : 1;
    costs[i + 1] += weight;
    costs[lastReader[i] + 1] -= weight;
  }
  std::partial_sum(costs.begin(), costs.end(), costs.begin());
  // An input belongs with its reader, and an output with its maker.
  for (size_t i = 1; i < count; ++i) {
    if (picture.boxes[i - 1].kind == Box::Kind::Input || picture.boxes[i].kind == Box::Kind::Output) costs[i] += 100;
  }
  return costs;
}

DotSolution solve(const DotProblem& problem, const Layouter::Solver& solver) {
  constexpr size_t mostEdges = 800;
  try {
    if (!problem.vertices.empty() && problem.edges.size() <= mostEdges) return solver(problem);
  } catch (const Error&) {
    return solveInRows(problem);
  }
  return solveInRows(problem);
}

size_t segmentMaking(const Picture& picture, const std::vector<uint32_t>& cuts, ValueId value) {
  const auto found =
      std::ranges::find_if(picture.boxes, [&](const Box& box) { return box.value == value && box.standsForNodes(); });
  if (!value || found == picture.boxes.end()) return 0;
  return std::ranges::upper_bound(cuts, found - picture.boxes.begin()) - cuts.begin() - 1;
}

}  // namespace

Rect Rect::united(const Rect& other) const {
  if (isEmpty() || other.isEmpty()) return isEmpty() ? other : *this;
  return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
          std::max(bottom, other.bottom)};
}

Rect Drawing::labelPlace(size_t box, float width, bool isShape) const {
  constexpr float gap = 6;
  const auto [left, right] = exits[box];
  const float middle = (rects[box].left + rects[box].right) / 2;
  const bool shapeOnRight = right - middle <= middle - left + 2 * gap;
  const float x = shapeOnRight == isShape ? right + gap : left - gap - width;
  return {x, rects[box].bottom + 2, x + width, rects[box].bottom + 15};
}

std::array<Point, 3> arrowAt(std::span<const Point> route) {
  constexpr float length = 8;
  constexpr float spread = 0.42F;
  const Point tip = route.back();
  Point back{route[route.size() - 2].x - tip.x, route[route.size() - 2].y - tip.y};
  const float size = std::hypot(back.x, back.y);
  back = size < 0.01F ? Point{0, -length} : Point{back.x * length / size, back.y * length / size};
  return {tip, Point{tip.x + back.x - back.y * spread, tip.y + back.y + back.x * spread},
          Point{tip.x + back.x + back.y * spread, tip.y + back.y - back.x * spread}};
}

/// The index of the first box of each segment, and then the number of boxes.
std::vector<uint32_t> Layouter::cut(const Picture& picture) {
  constexpr uint32_t shortest = 36;
  constexpr uint32_t longest = 240;
  // An old cut is kept though its segment has shrunk or grown a little.
  constexpr uint32_t leeway = 24;
  const auto count = static_cast<uint32_t>(picture.boxes.size());
  if (graph_ != picture.graph || std::max<size_t>(boxes_, count) - std::min<size_t>(boxes_, count) > 2 * leeway)
    cuts_.clear();
  graph_ = picture.graph;
  boxes_ = count;

  const std::vector<int> costs = costsOfCuts(picture);
  std::vector<uint32_t> cuts{0};
  const auto oldCutAfter = [&](uint32_t start) {
    for (uint32_t at = start + shortest - leeway; !cuts_.empty() && at < std::min(count, start + longest + leeway);
         ++at) {
      if (picture.boxes[at - 1].kind != Box::Kind::Stub && costs[at] < 100 &&
          cuts_.contains(picture.boxes[at - 1].value))
        return at;
    }
    return 0U;
  };
  const auto cheapestCutAfter = [&](uint32_t start) {
    const auto first = costs.begin() + start;
    return static_cast<uint32_t>(std::min_element(first + shortest, first + longest) - costs.begin());
  };
  for (uint32_t start = 0; start < count; start = cuts.back()) {
    const uint32_t old = oldCutAfter(start);
    cuts.push_back(old != 0 ? old : count - start <= longest ? count : cheapestCutAfter(start));
  }
  for (size_t i = 1; i + 1 < cuts.size(); ++i) cuts_.insert(picture.boxes[cuts[i] - 1].value);
  return cuts;
}

Drawing Layouter::layOut(Picture picture, const Solver& solver, std::optional<Haste> haste) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point started = Clock::now();
  Drawing drawing{std::move(picture)};
  const std::vector<uint32_t> cuts = cut(drawing.picture);
  const Stitcher stitcher(drawing.picture, cuts);
  drawing.segments = cuts.size() - 1;
  constexpr size_t mostSpare = 4000;
  if (solved_.size() > mostSpare + 2 * drawing.segments) solved_.clear();

  const size_t focus = haste ? segmentMaking(drawing.picture, cuts, haste->focus) : 0;
  const auto distance = [&](size_t segment) { return std::max(segment, focus) - std::min(segment, focus); };
  std::vector<size_t> order(drawing.segments);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, distance);
  std::vector<const DotSolution*> solutions(drawing.segments);
  std::map<DotProblem, DotSolution> makeshift;
  for (const size_t segment : order) {
    const DotProblem& problem = stitcher.problemOf(segment);
    auto found = solved_.find(problem);
    if (found == solved_.end() && haste && distance(segment) > 1 && Clock::now() - started >= haste->patience) {
      ++drawing.provisional;
      found = makeshift.find(problem);
      if (found == makeshift.end()) found = makeshift.emplace(problem, solveInRows(problem)).first;
    } else if (found == solved_.end()) {
      found = solved_.emplace(problem, solve(problem, solver)).first;
    }
    solutions[segment] = &found->second;
  }
  stitcher.stitch(solutions, drawing);
  return drawing;
}

}  // namespace graft
