#include "core/layout/items.h"

#include <numeric>
#include <ranges>

#include "core/base/algorithm.h"

namespace graft {
namespace {

constexpr uint32_t none = Producers::none;

template <class Visit>
void forEachProducer(const Item& item, const Producers& producers, Visit visit) {
  for (const ValueId value : item.reads) {
    if (producers[value] != none) visit(producers[value]);
  }
}

std::vector<bool> reached(std::span<const Item> items, const Producers& producers, const Isolation& isolation,
                          std::vector<bool> kept) {
  const auto spreadUp = [&](const std::vector<bool>& from) {
    for (size_t i = items.size(); i-- > 0;) {
      if (from[i]) forEachProducer(items[i], producers, [&](uint32_t producer) { kept[producer] = true; });
    }
  };
  const auto spreadDown = [&](const std::vector<bool>& from) {
    for (size_t i = 0; i < items.size(); ++i) {
      // A size that half the model reads does not make all of it a neighbour.
      forEachProducer(items[i], producers, [&](uint32_t producer) {
        const bool spreads = isolation.kind != Isolation::Kind::Around || !items[producer].isMinor ||
                             contains(isolation.anchors, items[producer].firstValue());
        kept[i] = kept[i] || (from[producer] && spreads);
      });
    }
  };
  if (isolation.kind == Isolation::Kind::Upstream) spreadUp(kept);
  if (isolation.kind == Isolation::Kind::Downstream) spreadDown(kept);
  if (isolation.kind != Isolation::Kind::Around) return kept;
  const std::vector<bool> anchors = kept;
  for (int step = 0; step < isolation.reach; ++step) spreadUp(std::vector(kept));
  const std::vector<bool> above = std::exchange(kept, anchors);
  for (int step = 0; step < isolation.reach; ++step) spreadDown(std::vector(kept));
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = kept[i] || above[i];
  return kept;
}

/// For each item, the position of its box; producers come first. A node joins its key's open box if that can move
/// down to it, since nothing outside reads it yet, or if all that the node reads already lies above the box.
std::vector<uint32_t> contracted(std::span<const Item> items, const Producers& producers,
                                 std::span<const uint32_t> keys) {
  struct Unit {
    uint32_t position = 0;
    bool isRead = false;
  };
  std::vector<Unit> units;
  std::vector<uint32_t> unitOf(items.size());
  std::unordered_map<uint32_t, uint32_t> open;
  for (uint32_t i = 0; i < items.size(); ++i) {
    const auto found = keys[i] == noKey ? open.end() : open.find(keys[i]);
    bool joins = found != open.end();
    if (joins && units[found->second].isRead) {
      forEachProducer(items[i], producers, [&](uint32_t producer) {
        joins = joins && units[unitOf[producer]].position <= units[found->second].position;
      });
    }
    unitOf[i] = joins ? found->second : static_cast<uint32_t>(units.size());
    if (!joins) units.emplace_back();
    if (!joins && keys[i] != noKey) open[keys[i]] = unitOf[i];
    if (!units[unitOf[i]].isRead) units[unitOf[i]].position = i;
    forEachProducer(items[i], producers, [&](uint32_t producer) {
      if (unitOf[producer] != unitOf[i]) units[unitOf[producer]].isRead = true;
    });
  }
  return mapped(unitOf, [&](uint32_t unit) { return units[unit].position; });
}

/// Whether each item waits for its first reader.
std::vector<bool> waiting(std::span<const Item> items, const Producers& producers, std::span<const uint32_t> keys) {
  std::vector<bool> isRead(items.size());
  std::vector<bool> onlyWeights(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    forEachProducer(items[i], producers, [&](uint32_t producer) { isRead[producer] = true; });
    onlyWeights[i] = std::ranges::all_of(
        items[i].reads, [&](ValueId value) { return producers[value] != none && onlyWeights[producers[value]]; });
  }
  for (size_t i = 0; i < items.size(); ++i)
    isRead[i] = isRead[i] && keys[i] == noKey && (items[i].isMinor || onlyWeights[i]);
  return isRead;
}

}  // namespace

Producers::Producers(std::span<const Item> items, size_t valueCapacity) : items_(valueCapacity, none) {
  for (uint32_t i = 0; i < items.size(); ++i) {
    for (const Item::Output& output : items[i].outputs) items_[output.value.index] = i;
  }
}

std::vector<Item> isolated(std::span<const Item> items, const Isolation& isolation, size_t valueCapacity) {
  const Producers producers(items, valueCapacity);
  std::vector<bool> kept(items.size());
  for (const ValueId anchor : isolation.anchors) {
    if (anchor.index < valueCapacity && producers[anchor] != none) kept[producers[anchor]] = true;
  }
  if (!contains(kept, true)) return {items.begin(), items.end()};
  kept = reached(items, producers, isolation, std::move(kept));
  std::vector<bool> readOutside(valueCapacity);
  std::vector<Item> result;
  for (size_t i = items.size(); i-- > 0;) {
    if (kept[i]) {
      for (Item::Output& output : result.emplace_back(items[i]).outputs)
        output.leaves = output.leaves || (readOutside[output.value.index] && !items[i].isMinor);
    } else {
      for (const ValueId value : items[i].reads) readOutside[value.index] = true;
    }
  }
  std::ranges::reverse(result);
  return result;
}

Sequence arrange(std::span<const Item> items, const Producers& producers, std::span<const uint32_t> keys) {
  std::vector<uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<uint32_t> positions = order;
  if (std::ranges::any_of(keys, [](uint32_t key) { return key != noKey; })) {
    positions = contracted(items, producers, keys);
    std::ranges::stable_sort(order, {}, [&](uint32_t item) { return positions[item]; });
  }

  Sequence sequence;
  sequence.items.reserve(items.size());
  const std::vector<bool> waits = waiting(items, producers, keys);
  std::vector<bool> stillWaits = waits;
  const auto addBox = [&](std::span<const uint32_t> members) {
    sequence.starts.push_back(static_cast<uint32_t>(sequence.items.size()));
    append(sequence.items, members);
  };
  std::vector<uint32_t> woken;
  const auto wakeProducersOf = [&](uint32_t item) {
    forEachProducer(items[item], producers, [&](uint32_t producer) {
      if (stillWaits[producer]) woken.push_back(producer);
      stillWaits[producer] = false;
    });
  };
  for (size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && positions[order[end]] == positions[order[first]]) ++end;
    if (waits[order[first]]) continue;
    const std::span members(&order[first], end - first);
    woken.clear();
    for (const uint32_t member : members) wakeProducersOf(member);
    for (size_t next = 0; next < woken.size();) wakeProducersOf(woken[next++]);
    std::ranges::sort(woken);
    for (const uint32_t& item : woken) addBox({&item, 1});
    addBox(members);
  }
  sequence.starts.push_back(static_cast<uint32_t>(sequence.items.size()));
  return sequence;
}

}  // namespace graft
