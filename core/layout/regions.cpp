// Blocks from the way in which nodes are connected. Any stretch of a topological order is a block that no path leaves
// and enters again, so finding blocks is choosing where to cut that order.
#include <cmath>
#include <queue>

#include "core/base/algorithm.h"
#include "core/base/disjoint_sets.h"
#include "core/layout/block.h"

namespace graft::structure {
namespace {

constexpr uint32_t unspanned = UINT32_MAX;

std::vector<uint32_t> lastReadersIn(const Dag& dag) {
  std::vector<uint32_t> last(dag.size());
  for (uint32_t v = 0; v < dag.size(); ++v) {
    for (const uint32_t source : dag[v]) last[source] = v;
  }
  return last;
}

/// For the place before each vertex, the length of the shortest skip over it. Where there is none, all data passes
/// through one value; where it is long, the place is still a good one, as between the stages of a U-Net.
std::vector<uint32_t> shortestSkips(const Dag& dag) {
  const std::vector<uint32_t> last = lastReadersIn(dag);
  std::vector<uint32_t> skips(dag.size(), unspanned);
  using Skip = std::pair<uint32_t, uint32_t>;
  std::priority_queue<Skip, std::vector<Skip>, std::greater<>> open;
  for (uint32_t at = 2; at < dag.size(); ++at) {
    if (last[at - 2] >= at) open.emplace(last[at - 2] - (at - 2), last[at - 2]);
    while (!open.empty() && open.top().second < at) open.pop();
    if (!open.empty()) skips[at] = open.top().first;
  }
  return skips;
}

/// Adds the end of each region of the stretch. One that is too long is cut under its longest skips.
void addRegions(std::vector<size_t>& ends, std::span<const uint32_t> skips, size_t first, size_t end, uint32_t least) {
  constexpr size_t longest = 64;
  for (size_t at = first + 1; at <= end; ++at) {
    if (at < end && skips[at] < least) continue;
    if (at - first > longest && least > 0) {
      const uint32_t best = std::ranges::max(skips.subspan(first + 1, at - first - 1));
      addRegions(ends, skips, first, at, std::min(best, least / 2));
    } else {
      ends.push_back(at);
    }
    first = at;
  }
}

/// A region without a layer, such as an activation, belongs to the one before it.
void addBlocksOfRun(Blocks& result, Subject& subject, std::span<Block> run) {
  constexpr size_t longestTail = 24;
  std::vector<size_t> ends;
  addRegions(ends, shortestSkips(subject.dagOf(run)), 0, run.size(), unspanned);
  size_t first = 0;
  size_t next = 0;
  bool hasLayer = false;
  for (const size_t end : ends) {
    const bool isLayer =
        std::ranges::any_of(run.subspan(next, end - next), [&](const Block& block) { return subject.hasLayer(block); });
    // The few steps that prepare the first layer's input stay with it.
    const bool isPreparation = !hasLayer && next - first <= 4;
    if (next > first && ((isLayer && !isPreparation) || (!isLayer && end - first > longestTail))) {
      result.push_back(gathered(run.subspan(first, next - first)));
      first = next;
      hasLayer = false;
    }
    hasLayer = hasLayer || isLayer;
    next = end;
  }
  result.push_back(gathered(run.subspan(first)));
}

bool isLoose(const Block& block) {
  return block.isNode() || (block.kind == Module::Kind::Named && block.items.size() <= 2);
}

/// The sizes that tell the stages of a model apart: an image's height and width, or else only the rank.
std::string resolutionOf(const Subject& subject, const Block& block) {
  const ValueId value = subject.items[block.items.back()].firstValue();
  if (!value || !subject.model[value].facts.type.shape) return {};
  const Shape& shape = *subject.model[value].facts.type.shape;
  return shape.size() < 4 ? std::to_string(shape.size()) : shapeText(Shape(shape.begin() + 2, shape.end()));
}

/// For the place before each block, how well a stage starts there.
std::vector<double> strengthsOf(const Subject& subject, const Blocks& blocks, const Dag& dag) {
  const std::vector<uint32_t> last = lastReadersIn(dag);
  std::vector<int> ending(blocks.size() + 1);
  std::vector<double> strengths(blocks.size());
  const auto standsOut = [](const Block& block) { return block.kind == Module::Kind::Stack; };
  std::string resolution = resolutionOf(subject, blocks[0]);
  int live = 0;
  for (size_t at = 1; at < blocks.size(); ++at) {
    live -= ending[at];
    if (last[at - 1] >= at) {
      ++live;
      ++ending[last[at - 1] + 1];
    }
    std::string next = resolutionOf(subject, blocks[at]);
    const bool changes = std::exchange(resolution, next) != next;
    strengths[at] = (changes ? 2.5 : 1) * (standsOut(blocks[at - 1]) || standsOut(blocks[at]) ? 1.8 : 1) /
                    std::sqrt(std::max(live, 1));
  }
  return strengths;
}

/// Whether the stretches between the cuts, as one box each, take no more room than `rows` boxes in a plain row would.
bool fitRoom(const Dag& dag, const std::vector<size_t>& cuts, size_t rows) {
  constexpr ptrdiff_t broadest = 3;
  constexpr size_t freeTurns = 2;
  std::vector<size_t> depths(cuts.size() - 1);
  std::set<std::pair<size_t, size_t>> links;
  for (size_t part = 0; part < depths.size(); ++part) {
    for (const uint32_t source : dag.between(cuts[part], cuts[part + 1])) {
      const size_t other = std::ranges::upper_bound(cuts, source) - cuts.begin() - 1;
      if (other != part && links.emplace(other, part).second) depths[part] = std::max(depths[part], depths[other] + 1);
    }
  }
  // Where lines turn, the gap takes half a row.
  std::set<size_t> turns;
  for (const auto& [from, to] : links) {
    if (depths[to] > depths[from] + 1) turns.insert({depths[from], depths[to] - 1});
  }
  return 2 * (std::ranges::max(depths) + 1) + turns.size() <= 2 * rows + freeTurns &&
         std::ranges::all_of(depths, [&](size_t depth) { return std::ranges::count(depths, depth) <= broadest; });
}

}  // namespace

Blocks withRegions(Subject& subject, Blocks blocks) {
  Blocks result;
  for (size_t first = 0, end = 0; first < blocks.size(); first = end) {
    while (end < blocks.size() && isLoose(blocks[end])) ++end;
    if (end - first > 2) {
      addBlocksOfRun(result, subject, std::span(blocks).subspan(first, end - first));
      continue;
    }
    end = std::max(end, first + 1);
    for (size_t i = first; i < end; ++i) result.push_back(std::move(blocks[i]));
  }
  return result;
}

Blocks withFeeders(Subject& subject, Blocks blocks, const std::function<Blocks(Blocks)>& organise) {
  constexpr size_t mostSideBySide = 2;
  const Dag dag = subject.dagOf(blocks);
  const auto weights = mapped(blocks, [&](const Block& block) {
    float sum = 0;
    for (const uint32_t item : block.items) sum += subject.flow.importance[item];
    return sum;
  });
  std::vector<bool> isTrunk(blocks.size());
  for (const uint32_t v : heaviestPath(dag, weights)) isTrunk[v] = true;
  for (uint32_t v = 0; v < dag.size(); ++v) {
    // A module with weights, such as a second embedding, is a part of the model proper.
    const bool isLearned =
        blocks[v].kind == Module::Kind::Named &&
        std::ranges::any_of(blocks[v].items, [&](uint32_t item) { return subject.flow.bytes[item] > leastTable; });
    isTrunk[v] =
        isTrunk[v] || isLearned || std::ranges::any_of(dag[v], [&](uint32_t source) { return isTrunk[source]; });
  }

  DisjointSets branches(blocks.size());
  for (uint32_t v = 0; v < dag.size(); ++v) {
    for (const uint32_t source : isTrunk[v] ? std::span<const uint32_t>() : dag[v]) branches.unite(v, source);
  }
  std::map<uint32_t, Blocks> feeders;
  Blocks trunk;
  for (uint32_t v = 0; v < dag.size(); ++v)
    (isTrunk[v] ? trunk : feeders[branches.find(v)]).push_back(std::move(blocks[v]));
  const auto gather = [&](Blocks parts) {
    parts = organise(std::move(parts));
    return gathered(parts);
  };
  Blocks result;
  for (auto& [first, parts] : feeders) result.push_back(gather(std::move(parts)));
  if (result.size() > mostSideBySide) {
    // The largest stays in sight.
    std::ranges::stable_sort(result, std::greater(), [](const Block& block) { return block.items.size(); });
    Blocks rest(std::make_move_iterator(result.begin() + 1), std::make_move_iterator(result.end()));
    result.resize(1);
    result.push_back(gather(std::move(rest)));
  }
  std::ranges::move(trunk, std::back_inserter(result));
  return result;
}

Blocks withStages(Subject& subject, Blocks blocks, size_t most) {
  constexpr size_t mostInStage = 12;
  if (blocks.size() <= 3) return blocks;
  const Dag dag = subject.dagOf(blocks);
  const std::vector<double> strengths = strengthsOf(subject, blocks, dag);
  std::vector<size_t> before{0};
  for (const Block& block : blocks) before.push_back(before.back() + block.items.size());

  // Each round makes the best cut: a strong one, through much, and not at the very end of it.
  std::vector<size_t> cuts{0, blocks.size()};
  std::vector<size_t> chosen;
  while (cuts.size() <= std::min(most, blocks.size())) {
    std::pair<double, size_t> best;
    for (size_t part = 0; part + 1 < cuts.size(); ++part) {
      for (size_t at = cuts[part] + 1; at < cuts[part + 1]; ++at) {
        const size_t nodes = before[cuts[part + 1]] - before[cuts[part]];
        const size_t lesser = std::min(at - cuts[part], cuts[part + 1] - at);
        best = std::max(best, {strengths[at] * std::sqrt(nodes * lesser), at});
      }
    }
    cuts.insert(std::ranges::upper_bound(cuts, best.second), best.second);
    if (fitRoom(dag, cuts, most)) chosen = cuts;
  }
  Blocks result;
  for (size_t part = 0; part + 1 < chosen.size(); ++part) {
    Block& stage =
        result.emplace_back(gathered(std::span(blocks).subspan(chosen[part], chosen[part + 1] - chosen[part])));
    if (chosen[part + 1] - chosen[part] > mostInStage) stage.parts = withStages(subject, std::move(stage.parts), most);
  }
  return result;
}

}  // namespace graft::structure
