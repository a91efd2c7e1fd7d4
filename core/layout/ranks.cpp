// Finds the main path, and gives each vertex its row.
#include "core/layout/ranks.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/assert.h"

namespace graft::layered {
namespace {

using Kind = Level::Vertex::Kind;

std::vector<uint32_t> topologicalOrder(const Level& level, const Ranking& ranking) {
  std::vector<uint32_t> pending(level.vertices.size());
  std::vector<uint32_t> order;
  order.reserve(pending.size());
  for (uint32_t v = 0; v < pending.size(); ++v) {
    pending[v] = static_cast<uint32_t>(ranking.into[v].size());
    if (pending[v] == 0) order.push_back(v);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    for (const uint32_t edge : ranking.outOf[order[next]]) {
      if (--pending[level.edges[edge].to] == 0) order.push_back(level.edges[edge].to);
    }
  }
  GRAFT_ASSERT(order.size() == pending.size());
  return order;
}

/// The picture's main path where that passes through, and else the level's own.
void findSpine(const Level& level, std::span<const uint32_t> order, Ranking& ranking) {
  constexpr double mainWeight = 1e9;
  std::vector<double> sums(order.size());
  std::vector<uint32_t> by(order.size(), noIndex);
  uint32_t end = order[0];
  for (const uint32_t v : order) {
    for (const uint32_t index : ranking.into[v]) {
      const double sum = sums[level.edges[index].from] + (level.edges[index].isMain ? mainWeight : 0);
      if (by[v] != noIndex && sum <= sums[v]) continue;
      sums[v] = sum;
      by[v] = index;
    }
    sums[v] += level.vertices[v].importance + 0.001;
    if (sums[v] > sums[end]) end = v;
  }
  for (ranking.isOnSpine[end] = true; by[end] != noIndex; ranking.isOnSpine[end] = true) {
    ranking.isSpineEdge[by[end]] = true;
    end = level.edges[by[end]].from;
  }
}

}  // namespace

Ranking rank(const Level& level) {
  // No line is left to run further than this for want of a reason to move.
  constexpr uint32_t mostSlack = 40;
  const size_t count = level.vertices.size();
  Ranking ranking{.into = Lists::byKey(mapped(level.edges, &Level::Edge::to), count),
                  .outOf = Lists::byKey(mapped(level.edges, &Level::Edge::from), count),
                  .ranks = std::vector<uint32_t>(count),
                  .isOnSpine = std::vector<bool>(count),
                  .isSpineEdge = std::vector<bool>(level.edges.size())};
  const std::vector<uint32_t> order = topologicalOrder(level, ranking);
  findSpine(level, order, ranking);

  // What hangs from the spine stands as high as it can, so that branches start side by side.
  std::vector<uint32_t>& ranks = ranking.ranks;
  std::vector<bool> hangs = ranking.isOnSpine;
  const auto has = [&](Kind kind) { return std::ranges::count(level.vertices, kind, &Level::Vertex::kind) > 0; };
  const uint32_t first = has(Kind::Top) ? 1 : 0;
  uint32_t last = first;
  for (const uint32_t v : order) {
    const Level::Vertex& vertex = level.vertices[v];
    ranks[v] = vertex.kind == Kind::Top ? 0 : first;
    for (const uint32_t edge : ranking.into[v]) {
      ranks[v] = std::max(ranks[v], ranks[level.edges[edge].from] + 1);
      hangs[v] = hangs[v] || (hangs[level.edges[edge].from] && !vertex.follows);
    }
    if (vertex.kind != Kind::Bottom) last = std::max(last, ranks[v]);
  }
  ranking.count = last + (has(Kind::Bottom) ? 2 : 1);

  // A part that only stubs tie to the rest stands where it comes in the model.
  for (uint32_t v = 0, reached = 0; v < count; ++v) {
    if (level.vertices[v].kind == Kind::Bottom) {
      ranks[v] = last + 1;
    } else if (ranking.isOnSpine[v]) {
      reached = ranks[v];
    } else if (!hangs[v] && ranking.outOf[v].empty()) {
      ranks[v] = std::max(ranks[v], reached);
    }
  }
  // What only feeds others stands as low as it can.
  for (const uint32_t v : std::views::reverse(order)) {
    if (ranking.isOnSpine[v] || level.vertices[v].kind == Kind::Top || ranking.outOf[v].empty()) continue;
    uint32_t latest = UINT32_MAX;
    for (const uint32_t edge : ranking.outOf[v]) latest = std::min(latest, ranks[level.edges[edge].to] - 1);
    ranks[v] = hangs[v] ? std::max(ranks[v], latest - std::min(latest, mostSlack)) : latest;
  }
  return ranking;
}

}  // namespace graft::layered
