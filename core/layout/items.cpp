#include "core/layout/items.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/layout/face.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

template <class Visit>
void forEachProducer(const Item& item, const Producers& producers, Visit visit) {
  for (const ValueId value : item.reads) {
    if (producers[value] != noIndex) visit(producers[value]);
  }
}

bool isOneNumber(const Type& type) {
  return type.shape && type.shape->size() <= 1 && (type.shape->empty() || type.shape->front() == Dim(1));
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
        const bool spreads = isolation.kind != Isolation::Kind::Around || !items[producer].isSmall ||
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

/// Layers and weights count, and a long way of cheap steps does not: a mask is no main path.
float importanceOf(const Item& item, uint64_t bytes) {
  constexpr uint64_t leastBytes = 256;
  const bool isLayer =
      item.family == Family::Layer || item.family == Family::Attention || item.family == Family::Control;
  return 0.1F + (isLayer ? 20.0F : 0) + (bytes > leastBytes ? 10 * std::log2(static_cast<float>(bytes)) : 0);
}

std::vector<uint32_t> hostsOf(std::span<const Item> items, const Producers& producers, Flow::Chips chips) {
  std::vector<bool> folds(items.size());
  for (size_t i = 0; i < items.size() && chips == Flow::Chips::Folded; ++i) {
    const Item& item = items[i];
    const auto isFolded = [&](ValueId value) { return producers[value] != noIndex && folds[producers[value]]; };
    folds[i] = !item.isFaulty && (item.readsShape || (item.isSmall && std::ranges::all_of(item.reads, isFolded)));
  }
  std::vector<uint32_t> hosts(items.size(), noIndex);
  for (auto i = static_cast<uint32_t>(items.size()); i-- > 0;) {
    if (!folds[i] || hosts[i] == noIndex || std::ranges::any_of(items[i].outputs, &Item::Output::leaves)) hosts[i] = i;
    forEachProducer(items[i], producers, [&](uint32_t source) { hosts[source] = std::min(hosts[source], hosts[i]); });
  }
  return hosts;
}

}  // namespace

bool isDrawn(const Model& model, NodeId id) {
  const Node& node = model[id];
  return node.alive && !(node.isConstant() && firstOutput(node) && model[firstOutput(node)].constant);
}

Item itemOf(const Model& model, NodeId id) {
  const Node& node = model[id];
  Item item{.node = id, .order = node.order, .op = node.op, .family = familyOf(node.op)};
  if (model.calleeOf(node)) item.family = Family::Control;
  std::vector<ValueId> reads = readBy(model, id);
  constexpr size_t mostCompared = 64;
  if (reads.size() > mostCompared) sortUnique(reads);
  for (const ValueId read : reads) {
    const Value& value = model[read];
    if (!isWeight(value)) {
      if (reads.size() > mostCompared || !contains(item.reads, read)) item.reads.push_back(read);
    } else if (const TensorPtr& data = value.constant ? value.constant : value.initializer; data && data->count() > 8) {
      item.weights.push_back({read, data->byteSize()});
    }
  }
  for (const ValueId output : node.outputs) {
    if (output) item.outputs.push_back({output, model[output].isOutput()});
  }
  const bool castsNumber = node.op.is("CastLike") && node.input(0) && isWeight(model[node.input(0)]) &&
                           isOneNumber(model[node.input(0)].facts.type);
  item.readsShape = node.op.isOneOf({"Shape", "Size"}) || castsNumber;
  item.isSmall = !item.outputs.empty() && item.family != Family::Control &&
                 (isShapeArithmetic(model, node) ||
                  (isOneNumber(model[item.firstValue()].facts.type) && item.weights.empty() && !isRandom(node.op)));
  if (!model.faults.empty()) {
    item.face = faceOf(model, id);
    item.isFaulty = item.face->isFaulty;
  }
  return item;
}

Flow::Flow(std::span<const Item> items, size_t valueCapacity, Chips chips)
    : producers(items, valueCapacity),
      hosts(hostsOf(items, producers, chips)),
      firstReaders(items.size(), noIndex),
      isFixed(items.size()),
      bytes(items.size()),
      importance(items.size()) {
  for (uint32_t i = 0; i < items.size(); ++i) {
    isFixed[i] = std::ranges::all_of(
        items[i].reads, [&](ValueId value) { return producers[value] != noIndex && isFixed[producers[value]]; });
    for (const Item::Weight& weight : items[i].weights) bytes[i] += weight.bytes;
    forEachProducer(items[i], producers, [&](uint32_t source) {
      if (isFolded(i) || isFolded(source)) return;
      data.add(source);
      firstReaders[source] = std::min(firstReaders[source], i);
      if (isFixed[source]) bytes[i] = std::max(bytes[i], bytes[source]);
    });
    data.close();
    if (!isFixed[i] && !isFolded(i)) importance[i] = importanceOf(items[i], bytes[i]);
  }
  constexpr float aside = 0.05F;
  const std::vector<uint32_t> path = heaviestPath(data, importance);
  for (float& share : importance) share *= aside;
  for (const uint32_t item : path) importance[item] /= aside;
  const auto first = std::ranges::find_if(path, [&](uint32_t item) { return !isFixed[item]; });
  if (first != path.end()) start = *first;
}

Producers::Producers(std::span<const Item> items, size_t valueCapacity) : items_(valueCapacity, noIndex) {
  for (uint32_t i = 0; i < items.size(); ++i) {
    for (const Item::Output& output : items[i].outputs) items_[output.value.index] = i;
  }
}

std::vector<Item> isolated(std::span<const Item> items, const Isolation& isolation, size_t valueCapacity) {
  const Producers producers(items, valueCapacity);
  std::vector<bool> kept(items.size());
  for (const ValueId anchor : isolation.anchors) {
    if (producers[anchor] != noIndex) kept[producers[anchor]] = true;
  }
  if (!contains(kept, true)) return {items.begin(), items.end()};
  kept = reached(items, producers, isolation, std::move(kept));
  std::vector<bool> readOutside(valueCapacity);
  std::vector<Item> result;
  for (size_t i = items.size(); i-- > 0;) {
    if (kept[i]) {
      for (Item::Output& output : result.emplace_back(items[i]).outputs)
        output.leaves = output.leaves || (readOutside[output.value.index] && !items[i].isSmall);
    } else {
      for (const ValueId value : items[i].reads) readOutside[value.index] = true;
    }
  }
  std::ranges::reverse(result);
  return result;
}

}  // namespace graft
