// Finds blocks that repeat in a row.
#include "core/base/algorithm.h"
#include "core/layout/block.h"

namespace graft::structure {
namespace {

/// Blocks are alike if they have the same layers. Casts, reshapes and the like are left out of that, since exporters
/// put them into whichever layer needs them first.
class Likeness {
 public:
  Likeness(const Subject& subject, const Blocks& blocks, Repeats repeats) {
    std::map<std::pair<std::string_view, std::vector<uint32_t>>, uint32_t> numbers;
    for (const Block& block : blocks) {
      const bool hasLayer = subject.hasLayer(block);
      std::vector<uint32_t> operators;
      double bytes = 0;
      for (const uint32_t index : block.items) {
        const Item& item = subject.items[index];
        const bool counts = item.family == Family::Layer || item.family == Family::Attention || item.op.is("Softmax") ||
                            item.op.isOneOf({"Resize", "GlobalAveragePool"});
        if (counts || !hasLayer) operators.push_back(2 * item.op.index() + (subject.isDepthwise(index) ? 1 : 0));
        // Branches and loops are alike only if their bodies are.
        for (const GraphId body :
             item.family == Family::Control ? subject.model[item.node].bodies() : std::vector<GraphId>())
          operators.push_back(~static_cast<uint32_t>(subject.model.nodesOf(body).size()));
        if (counts && repeats == Repeats::Exact) bytes += static_cast<double>(subject.flow.bytes[index]);
      }
      std::ranges::sort(operators);
      // `layers.0` is like `layers.1`, but `q_proj` is not a repeat of `k_proj`.
      const auto fresh = static_cast<uint32_t>(numbers.size());
      kinds_.emplace_back(numbers.try_emplace({stemOf(block.name), std::move(operators)}, fresh).first->second, bytes);
    }
  }

  bool holds(size_t a, size_t b) const { return kinds_[a] == kinds_[b]; }

 private:
  std::vector<std::pair<uint32_t, double>> kinds_;
};

struct Repetition {
  size_t period = 1, count = 1;
};

Repetition repetitionAt(const Subject& subject, const Blocks& blocks, const Likeness& likeness, size_t first,
                        size_t longestPeriod) {
  constexpr size_t fewestNodes = 3;
  Repetition best;
  size_t nodes = 0;
  for (size_t period = 1; period <= longestPeriod && first + 2 * period <= blocks.size(); ++period) {
    const std::vector<uint32_t>& items = blocks[first + period - 1].items;
    // The call of a function is a layer in itself.
    nodes += subject.items[items[0]].family == Family::Control ? fewestNodes : items.size();
    if (blocks[first + period - 1].kind == Module::Kind::Stack) break;
    size_t end = first + period;
    while (nodes >= fewestNodes && end < blocks.size() && likeness.holds(end, end - period)) ++end;
    const size_t count = (end - first) / period;
    if (count > 1 && count * period > best.count * best.period) best = {period, count};
  }
  return best;
}

/// "layers" for all that have that stem, and "features.4–6" for some.
std::string nameOf(const Block& stack, const std::map<std::string, size_t, std::less<>>& stems) {
  const std::string& first = stack.parts.front().name;
  if (first.empty()) return {};
  const std::string_view stem = stemOf(first);
  const std::string_view word = stem.substr(0, stem.find_last_not_of("._") + 1);
  if (!word.empty() && stems.find(stem)->second == stack.parts.size()) return std::string(word);
  return first + "–" + stack.parts.back().name.substr(stem.size());
}

}  // namespace

Blocks withStacks(Subject& subject, Blocks blocks, Repeats repeats, bool inRuns) {
  constexpr size_t longestPeriod = 12;
  if (std::ranges::all_of(blocks, &Block::isNode)) return blocks;
  const Likeness likeness(subject, blocks, repeats);
  std::map<std::string, size_t, std::less<>> stems;
  for (const Block& block : blocks) ++stems[std::string(stemOf(block.name))];
  Blocks result;
  for (size_t at = 0; at < blocks.size();) {
    const auto [period, count] = repetitionAt(subject, blocks, likeness, at, inRuns ? longestPeriod : 1);
    Blocks members;
    for (size_t i = 0; i < count; ++i, at += period) {
      members.push_back(gathered(std::span(blocks).subspan(at, period)));
      if (count > 1) members.back() = asModule(std::move(members.back()));
    }
    Block& block = result.emplace_back(gathered(members, Module::Kind::Stack));
    if (count > 1) block.name = nameOf(block, stems);
  }
  return result;
}

}  // namespace graft::structure
