#include "core/layout/picture_builder.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/layout/boxes.h"
#include "core/layout/face.h"
#include "core/layout/modules.h"

namespace graft {
namespace {

/// A constant is drawn inside the nodes that read it.
bool isDrawn(const Model& model, NodeId id) {
  const Node& node = model[id];
  return node.alive && !(node.isConstant() && firstOutput(node) && model[firstOutput(node)].constant);
}

Item itemOf(const Model& model, NodeId id) {
  const Node& node = model[id];
  Item item{.node = id, .order = node.order, .op = node.op, .face = faceOf(model, id)};
  item.isMinor = item.face->isMinor;
  std::vector<ValueId> reads = readBy(model, id);
  constexpr size_t mostCompared = 64;
  if (reads.size() > mostCompared) sortUnique(reads);
  for (const ValueId value : reads) {
    if (!model[value].isStored() && (reads.size() > mostCompared || !contains(item.reads, value)))
      item.reads.push_back(value);
  }
  for (const ValueId output : node.outputs) {
    if (output) item.outputs.push_back({output, model[output].isOutput()});
  }
  return item;
}

bool comesFirst(const Item& a, const Item& b) { return std::tie(a.order, a.node) < std::tie(b.order, b.node); }

}  // namespace

struct PictureBuilder::Memory {
  ModuleTable modules;
  /// The graph that the items are of, if any.
  GraphId graph;
  std::vector<Item> items;
  std::vector<NodeId> outdated;
  ValueFaces faces;

  void add(const Model& model, const std::vector<NodeId>& nodes) {
    for (const NodeId id : nodes) {
      if (isDrawn(model, id)) items.emplace_back(itemOf(model, id)).module = modules.moduleOf(model, id);
    }
  }

  void catchUp(const Model& model, GraphId wanted) {
    std::vector<NodeId> nodes = std::exchange(outdated, {});
    if (std::exchange(graph, wanted) != wanted) {
      items.clear();
      faces = {};
      nodes = model.nodesOf(graph);
      items.reserve(nodes.size());
      add(model, nodes);
      return;
    }
    if (nodes.empty()) return;
    sortUnique(nodes);
    std::vector<bool> isOutdated(model.nodeCapacity());
    for (const NodeId id : nodes) isOutdated[id.index] = true;
    std::erase_if(items, [&](const Item& item) { return isOutdated[item.node.index]; });
    const auto kept = std::ssize(items);
    model.sortNodes(nodes);
    add(model, nodes);
    std::inplace_merge(items.begin(), items.begin() + kept, items.end(), comesFirst);
  }
};

PictureBuilder::PictureBuilder() : memory_(std::make_unique<Memory>()) {}
PictureBuilder::PictureBuilder(PictureBuilder&&) noexcept = default;
PictureBuilder& PictureBuilder::operator=(PictureBuilder&&) noexcept = default;
PictureBuilder::~PictureBuilder() = default;

void PictureBuilder::forgetAll() { memory_->graph = {}; }

void PictureBuilder::forget(const Model& model, std::span<const NodeId> nodes, std::span<const ValueId> values) {
  if (!memory_->graph) return;
  const auto forgetNode = [&](NodeId id) {
    if (const NodeId drawn = id ? model.ancestorIn(memory_->graph, id) : id) memory_->outdated.push_back(drawn);
  };
  std::vector<ValueId> changed(values.begin(), values.end());
  std::ranges::for_each(nodes, forgetNode);
  sortUnique(changed);
  std::erase(changed, ValueId());
  for (const ValueId id : changed) {
    memory_->faces.forget(id);
    forgetNode(model[id].producer);
    for (const Use& use : model[id].uses) forgetNode(use.node);
  }
}

Picture PictureBuilder::pictureOf(const Model& model, const Framing& framing, std::span<const Bundle> bundles) {
  memory_->catchUp(model, framing.graph);
  std::vector<Item> part;
  if (framing.isolation) part = isolated(memory_->items, *framing.isolation, model.valueCapacity());
  const std::vector<Item>& items = framing.isolation ? part : memory_->items;
  Picture picture{framing.graph};
  picture.modules = memory_->modules.describe(
      mapped(items, [](const Item& item) { return ModuleTable::Member{item.module, item.op, item.isMinor}; }));
  addBoxes(picture, {model, items, framing.closed, bundles, items.size() == memory_->items.size()}, memory_->faces);
  return picture;
}

std::vector<ModuleId> PictureBuilder::modulesAround(const Model& model, NodeId node) {
  return memory_->modules.around(memory_->modules.moduleOf(model, node));
}

Picture pictureOf(const Model& model, GraphId graph) { return PictureBuilder().pictureOf(model, {graph}); }

Picture pictureOf(const Model& model, const std::vector<NodeId>& nodes) {
  std::vector<NodeId> drawn = nodes;
  sortUnique(drawn);
  std::erase_if(drawn, [&](NodeId id) { return !id || !isDrawn(model, id); });
  model.sortNodes(drawn);
  const std::unordered_set<NodeId> inside(drawn.begin(), drawn.end());
  std::vector<Item> items = mapped(drawn, [&](NodeId id) { return itemOf(model, id); });
  for (Item& item : items) {
    for (Item::Output& output : item.outputs) {
      output.leaves = output.leaves || std::ranges::any_of(model[output.value].uses,
                                                           [&](const Use& use) { return !inside.contains(use.node); });
    }
  }
  Picture picture{drawn.empty() ? Model::mainGraph : model[drawn[0]].graph};
  ValueFaces faces;
  addBoxes(picture, {model, items, {}, {}, false}, faces);
  return picture;
}

}  // namespace graft
