// Places vertices and lanes sideways. The spine is a wall at x = 0 that no line crosses, so each connected piece of the
// rest lies wholly on one side of it. There the rows are sorted by the mean place of their neighbours, chains are lined
// up where they cross no other chain, and all is pressed towards the wall.
#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <map>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/disjoint_sets.h"
#include "core/layout/ranks.h"

namespace graft::layered {
namespace {

using Kind = Level::Vertex::Kind;

constexpr int leftSide = -1;
constexpr int rightSide = 1;

/// For each vertex, and after them for each edge, its side; 0 for the spine.
std::vector<int> sidesOf(const Level& level, const Ranking& ranking) {
  constexpr float laneWidth = 10;
  const auto vertices = static_cast<uint32_t>(level.vertices.size());
  DisjointSets pieces(vertices + level.edges.size());
  absl::flat_hash_map<uint32_t, uint32_t> skipOfNet;
  for (uint32_t i = 0; i < level.edges.size(); ++i) {
    const Level::Edge& edge = level.edges[i];
    if (!ranking.isOnSpine[edge.from]) pieces.unite(vertices + i, edge.from);
    if (!ranking.isOnSpine[edge.to]) pieces.unite(vertices + i, edge.to);
    if (ranking.isOnSpine[edge.from] && ranking.isOnSpine[edge.to] && !ranking.isSpineEdge[i])
      pieces.unite(vertices + i, skipOfNet.try_emplace(edge.net, vertices + i).first->second);
  }
  std::vector<uint32_t> roots(vertices + level.edges.size());
  for (uint32_t i = 0; i < roots.size(); ++i)
    roots[i] = (i < vertices ? ranking.isOnSpine[i] : ranking.isSpineEdge[i - vertices]) ? noIndex : pieces.find(i);
  const Lists members = Lists::byKey(roots, roots.size());
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < roots.size(); ++i) {
    if (roots[i] == i) order.push_back(i);
  }
  // Skips come first, and take the left, where no label is in their way. Then come the large pieces.
  std::ranges::stable_sort(order, {}, [&](uint32_t root) { return std::pair(root < vertices, ~members[root].size()); });

  std::vector<int> sides(roots.size());
  std::vector<std::array<float, 2>> taken(ranking.count);
  for (const uint32_t root : order) {
    const auto forEachPlace = [&](auto visit) {
      for (const uint32_t member : members[root]) {
        if (member < vertices) {
          visit(taken[ranking.ranks[member]], level.vertices[member].left + level.vertices[member].right + laneWidth);
          continue;
        }
        const Level::Edge& edge = level.edges[member - vertices];
        for (uint32_t rank = ranking.ranks[edge.from] + 1; rank < ranking.ranks[edge.to]; ++rank)
          visit(taken[rank], laneWidth);
      }
    };
    // A line that enters a frame on one side should come down that side.
    int pull = 0;
    for (const uint32_t member : members[root]) {
      if (member < vertices) continue;
      const Level::Edge& edge = level.edges[member - vertices];
      for (const auto& [end, x] : {std::pair(edge.from, edge.fromX), {edge.to, edge.toX}})
        pull += !ranking.isOnSpine[end] || x == 0 ? 0 : x < 0 ? leftSide : rightSide;
    }
    std::array<float, 2> crowding{};
    forEachPlace([&](const std::array<float, 2>& row, float) {
      crowding = {std::max(crowding[0], row[0]), std::max(crowding[1], row[1])};
    });
    const bool isLeft = pull != 0          ? pull < 0
                        : root >= vertices ? crowding[0] <= crowding[1] + laneWidth
                                           : crowding[0] < crowding[1];
    forEachPlace([&](std::array<float, 2>& row, float width) { row[isLeft ? 0 : 1] += width; });
    for (const uint32_t member : members[root]) sides[member] = isLeft ? leftSide : rightSide;
  }
  return sides;
}

class Arranger {
 public:
  Arranger(const Level& level, const Ranking& ranking)
      : level_(level),
        ranking_(ranking),
        rows_(2 * static_cast<size_t>(ranking.count)),
        walls_(ranking.count, noIndex) {}

  Columns run() && {
    addSlots(sidesOf(level_, ranking_));
    gaps_ = Lists::byKey(mapped(segments_, [&](const Segment& segment) { return slots_[segment.upper].rank; }),
                         ranking_.count);
    for (int round = 0; round < 2; ++round) {
      for (uint32_t rank = ranking_.count - 1; rank-- > 0;) sortRows(rank, rank);
      for (uint32_t rank = 1; rank < ranking_.count; ++rank) sortRows(rank, rank - 1);
    }
    // Overlapping skips push each other outwards without end, if each must be straight all the way.
    constexpr uint32_t shortRun = 8;
    constexpr float leeway = 400;
    alignChains(UINT32_MAX);
    if (const float width = compact(); width > leeway && width > 2 * widestRow() + leeway) {
      alignChains(shortRun);
      compact();
    }
    findClearances();
    return std::move(columns_);
  }

 private:
  /// Its measures point outwards, away from the spine.
  struct Slot {
    uint32_t rank = 0;
    int side = 0;
    float inner = 0, outer = 0;
    bool isLine = true;
    /// In its row, from 1 beside the spine.
    uint32_t place = 0;
    /// The top of the chain that it is lined up with, and how much further out it stands.
    uint32_t chain = 0;
    float shift = 0;
  };
  /// A part of an edge between neighbouring ranks, with how far outwards from its slots' axes it ends.
  struct Segment {
    uint32_t upper = 0, lower = 0;
    float upperOffset = 0, lowerOffset = 0;
  };

  std::vector<uint32_t>& rowOf(uint32_t rank, int side) { return rows_[2 * rank + (side == rightSide ? 1 : 0)]; }

  void add(Slot slot) {
    const auto index = static_cast<uint32_t>(slots_.size());
    if (slot.side == 0) {
      walls_[slot.rank] = index;
    } else {
      rowOf(slot.rank, slot.side).push_back(index);
      slot.place = static_cast<uint32_t>(rowOf(slot.rank, slot.side).size());
    }
    slots_.push_back(slot);
  }

  void addSlots(const std::vector<int>& sides) {
    const std::vector<uint32_t>& ranks = ranking_.ranks;
    const size_t vertices = level_.vertices.size();
    for (size_t v = 0; v < vertices; ++v) {
      const Level::Vertex& vertex = level_.vertices[v];
      const bool isLeft = sides[v] == leftSide;
      add({ranks[v], sides[v], isLeft ? vertex.right : vertex.left, isLeft ? vertex.left : vertex.right,
           vertex.kind == Kind::Top || vertex.kind == Kind::Bottom});
    }
    struct Trunk {
      uint32_t endRank = 0, firstLane = noIndex;
    };
    absl::flat_hash_map<std::pair<uint32_t, int>, Trunk> trunks;
    const auto hasLanes = [&](size_t i) {
      return sides[vertices + i] != 0 && ranks[level_.edges[i].to] > ranks[level_.edges[i].from] + 1;
    };
    for (size_t i = 0; i < level_.edges.size(); ++i) {
      if (!hasLanes(i)) continue;
      uint32_t& end = trunks[{level_.edges[i].net, sides[vertices + i]}].endRank;
      end = std::max(end, ranks[level_.edges[i].to]);
    }
    columns_.firstLanes.assign(level_.edges.size(), noIndex);
    for (size_t i = 0; i < level_.edges.size(); ++i) {
      const Level::Edge& edge = level_.edges[i];
      const int side = sides[vertices + i];
      if (side == 0) continue;
      const auto outwards = static_cast<float>(side);
      Segment last{edge.from, edge.to, outwards * edge.fromX, outwards * edge.toX};
      if (hasLanes(i)) {
        Trunk& trunk = trunks[{edge.net, side}];
        if (trunk.firstLane == noIndex) trunk.firstLane = addLanes(last, side, trunk.endRank);
        columns_.firstLanes[i] = trunk.firstLane;
        last.upper = trunk.firstLane + ranks[edge.to] - ranks[edge.from] - 2;
        last.upperOffset = 0;
      }
      segments_.push_back(last);
    }
  }

  uint32_t addLanes(Segment segment, int side, uint32_t endRank) {
    const auto first = static_cast<uint32_t>(slots_.size());
    for (uint32_t rank = slots_[segment.upper].rank + 1; rank < endRank; ++rank) {
      const auto lane = static_cast<uint32_t>(slots_.size());
      add({rank, side});
      segments_.push_back({std::exchange(segment.upper, lane), lane, std::exchange(segment.upperOffset, 0)});
    }
    return first;
  }

  /// By the neighbours across one gap. A slot that has none there keeps its place.
  void sortRows(uint32_t rank, uint32_t gap) {
    constexpr float widestFrame = 1e5;
    if (rowOf(rank, leftSide).size() < 2 && rowOf(rank, rightSide).size() < 2) return;
    pulls_.resize(slots_.size());
    for (const uint32_t index : gaps_[gap]) {
      const Segment& segment = segments_[index];
      auto& [sum, count] = pulls_[gap == rank ? segment.upper : segment.lower];
      sum += static_cast<double>(slots_[gap == rank ? segment.lower : segment.upper].place) +
             (gap == rank ? segment.lowerOffset : segment.upperOffset) / widestFrame;
      ++count;
    }
    std::vector<uint32_t> moving;
    for (const int side : {leftSide, rightSide}) {
      std::vector<uint32_t>& row = rowOf(rank, side);
      moving.clear();
      std::ranges::copy_if(row, std::back_inserter(moving), [&](uint32_t slot) { return pulls_[slot].second > 0; });
      std::ranges::stable_sort(moving, {}, [&](uint32_t slot) { return pulls_[slot].first / pulls_[slot].second; });
      for (uint32_t i = 0, next = 0; i < row.size(); ++i) {
        if (pulls_[row[i]].second > 0) row[i] = moving[next++];
        slots_[row[i]].place = i + 1;
      }
      for (const uint32_t slot : row) pulls_[slot] = {};
    }
  }

  /// Lanes of one net come first, since a long line should be straight. No chain passes a multiple of `longest` ranks.
  void alignChains(uint32_t longest) {
    for (uint32_t i = 0; i < slots_.size(); ++i) std::tie(slots_[i].chain, slots_[i].shift) = std::pair(i, 0.0F);
    std::vector<uint32_t> order;
    for (uint32_t gap = 0; gap + 1 < ranking_.count; ++gap) {
      if ((gap + 1) % longest == 0) continue;
      order.clear();
      std::ranges::copy_if(gaps_[gap], std::back_inserter(order), [&](uint32_t index) {
        return slots_[segments_[index].upper].side != 0 && slots_[segments_[index].lower].side != 0;
      });
      std::ranges::stable_sort(order, {}, [&](uint32_t index) {
        const Slot& upper = slots_[segments_[index].upper];
        const Slot& lower = slots_[segments_[index].lower];
        return std::tuple(!upper.isLine || !lower.isLine, upper.isLine || lower.isLine, lower.place, upper.place);
      });
      // For each side, the lower place of each upper place that is lined up.
      std::array<std::map<uint32_t, uint32_t>, 2> linedUp;
      for (const uint32_t index : order) {
        const Segment& segment = segments_[index];
        const Slot& upper = slots_[segment.upper];
        Slot& lower = slots_[segment.lower];
        auto& places = linedUp[lower.side == rightSide ? 1 : 0];
        const auto next = places.lower_bound(upper.place);
        if (next != places.end() && (next->first == upper.place || next->second <= lower.place)) continue;
        if (next != places.begin() && std::prev(next)->second >= lower.place) continue;
        places.emplace_hint(next, upper.place, lower.place);
        lower.chain = upper.chain;
        lower.shift = upper.shift + segment.upperOffset - segment.lowerOffset;
      }
    }
  }

  static float gapBetween(bool firstIsLine, bool secondIsLine) {
    return firstIsLine && secondIsLine ? 10.0F : firstIsLine || secondIsLine ? 16.0F : 22.0F;
  }

  /// How far out the spine reaches in this rank, with the gap to `slot`.
  float wallBeside(const Slot& slot) const {
    if (walls_[slot.rank] == noIndex) return gapBetween(true, slot.isLine);
    const Slot& wall = slots_[walls_[slot.rank]];
    return (slot.side == leftSide ? wall.inner : wall.outer) + gapBetween(wall.isLine, slot.isLine);
  }

  float widestRow() const {
    float widest = 0;
    for (const std::vector<uint32_t>& row : rows_) {
      float width = row.empty() ? 0 : wallBeside(slots_[row[0]]);
      for (const uint32_t slot : row) width += slots_[slot].inner + slots_[slot].outer + gapBetween(true, true);
      widest = std::max(widest, width);
    }
    return widest;
  }

  /// Gives each chain the least distance from the spine that its inner neighbours allow. Returns the largest.
  float compact() {
    std::vector<float> distances(slots_.size(), -INFINITY);
    const auto keepOut = [&](const Slot& slot, float least) {
      distances[slot.chain] = std::max(distances[slot.chain], least - slot.shift);
    };
    std::vector<uint32_t> innerChains(slots_.size(), noIndex);
    std::vector<uint32_t> pending(slots_.size());
    for (const std::vector<uint32_t>& row : rows_) {
      if (!row.empty()) keepOut(slots_[row[0]], wallBeside(slots_[row[0]]) + slots_[row[0]].inner);
      for (size_t i = 1; i < row.size(); ++i) {
        innerChains[row[i]] = slots_[row[i - 1]].chain;
        ++pending[slots_[row[i]].chain];
      }
    }
    // A line goes straight into a frame of the spine, or out of one, if there is room.
    for (const Segment& segment : segments_) {
      const Slot& upper = slots_[segment.upper];
      const Slot& lower = slots_[segment.lower];
      if (upper.side == 0 && lower.side != 0) keepOut(lower, segment.upperOffset - segment.lowerOffset);
      if (lower.side == 0 && upper.side != 0) keepOut(upper, segment.lowerOffset - segment.upperOffset);
    }
    const Lists outerSlots = Lists::byKey(innerChains, slots_.size());
    std::vector<uint32_t> ready;
    for (uint32_t i = 0; i < slots_.size(); ++i) {
      if (slots_[i].chain == i && pending[i] == 0) ready.push_back(i);
    }
    while (!ready.empty()) {
      const uint32_t chain = ready.back();
      ready.pop_back();
      for (const uint32_t index : outerSlots[chain]) {
        const Slot& slot = slots_[index];
        const Slot& inner = slots_[rowOf(slot.rank, slot.side)[slot.place - 2]];
        keepOut(slot,
                distances[chain] + inner.shift + inner.outer + gapBetween(inner.isLine, slot.isLine) + slot.inner);
        if (--pending[slot.chain] == 0) ready.push_back(slot.chain);
      }
    }
    GRAFT_ASSERT(std::ranges::count(pending, 0U) == std::ssize(pending));
    float farthest = 0;
    columns_.xs = mapped(slots_, [&](const Slot& slot) {
      const float distance = slot.side == 0 ? 0 : distances[slot.chain] + slot.shift;
      farthest = std::max(farthest, distance);
      return static_cast<float>(slot.side) * distance;
    });
    return farthest;
  }

  void findClearances() {
    columns_.clearances.assign(level_.vertices.size(), {-INFINITY, INFINITY});
    std::vector<uint32_t> row;
    for (uint32_t rank = 0; rank < ranking_.count; ++rank) {
      row.assign(rowOf(rank, leftSide).rbegin(), rowOf(rank, leftSide).rend());
      row.push_back(walls_[rank]);
      append(row, rowOf(rank, rightSide));
      const auto edgeOf = [&](uint32_t slot, int towards) {
        if (slot >= level_.vertices.size()) return slot == noIndex ? 0 : columns_.xs[slot];
        return columns_.xs[slot] + (towards == leftSide ? -level_.vertices[slot].left : level_.vertices[slot].right);
      };
      for (size_t i = 0; i < row.size(); ++i) {
        if (row[i] >= level_.vertices.size()) continue;
        if (i > 0) columns_.clearances[row[i]].first = edgeOf(row[i - 1], rightSide);
        if (i + 1 < row.size()) columns_.clearances[row[i]].second = edgeOf(row[i + 1], leftSide);
      }
    }
  }

  const Level& level_;
  const Ranking& ranking_;
  std::vector<Slot> slots_;
  std::vector<Segment> segments_;
  /// For each rank, the slots to the left and then those to the right, each from the spine outwards.
  std::vector<std::vector<uint32_t>> rows_;
  /// For each rank, the spine's vertex, if it has one there; and the segments below it.
  std::vector<uint32_t> walls_;
  Lists gaps_;
  /// For each slot, the sum of its neighbours' places, and their number.
  std::vector<std::pair<double, int>> pulls_;
  Columns columns_;
};

}  // namespace

Columns arrange(const Level& level, const Ranking& ranking) { return Arranger(level, ranking).run(); }

}  // namespace graft::layered
