#include <algorithm>

#include "core/layout/dot.h"

namespace graft {

DotSolution solveInRows(const DotProblem& problem) {
  constexpr float rowHeight = 44 + rankGap;
  using Place = DotProblem::Vertex::Place;
  std::vector<size_t> ranks;
  ranks.reserve(problem.vertices.size());
  for (const DotProblem::Vertex& vertex : problem.vertices) ranks.push_back(vertex.place == Place::Top ? 0 : 1);
  auto edges = problem.edges;
  std::ranges::sort(edges);
  for (const auto& [from, to] : edges) ranks[to] = std::max(ranks[to], ranks[from] + 1);
  const size_t last = ranks.empty() ? 0 : std::ranges::max(ranks) + 1;

  DotSolution solution{.routes = std::vector<std::vector<Point>>(edges.size())};
  std::vector<float> widths(last + 1);
  for (size_t i = 0; i < ranks.size(); ++i) {
    if (problem.vertices[i].place == Place::Bottom) ranks[i] = last;
    const auto width = static_cast<float>(problem.vertices[i].width);
    solution.centres.push_back({widths[ranks[i]] + width / 2, static_cast<float>(ranks[i]) * rowHeight});
    widths[ranks[i]] += width + nodeGap;
  }
  for (size_t i = 0; i < ranks.size(); ++i) solution.centres[i].x -= (widths[ranks[i]] - nodeGap) / 2;
  return solution;
}

}  // namespace graft
