// The stages of place(), and what they hand on. Private to core/layout.
#pragma once

#include "core/layout/layered.h"

namespace graft::layered {

struct Ranking {
  /// For each vertex, its edges.
  Lists into, outOf;
  std::vector<uint32_t> ranks;
  uint32_t count = 0;
  /// The main path, by vertex and by edge.
  std::vector<bool> isOnSpine, isSpineEdge;
};
Ranking rank(const Level& level);

/// Where everything stands sideways. The first slots are the vertices; the others are lanes, each a place that one net
/// keeps free in one rank.
struct Columns {
  std::vector<float> xs;
  /// For an edge that spans ranks off the spine, its slot in the first of them. The next ranks have the next slots.
  std::vector<uint32_t> firstLanes;
  /// For each vertex, between which x its rank has nothing else.
  std::vector<std::pair<float, float>> clearances;
};
Columns arrange(const Level& level, const Ranking& ranking);

}  // namespace graft::layered
