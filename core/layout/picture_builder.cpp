#include "core/layout/picture_builder.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/layout/boxes.h"
#include "core/layout/module_tree.h"

namespace graft {
namespace {

bool comesFirst(const Item& a, const Item& b) { return std::tie(a.order, a.node) < std::tie(b.order, b.node); }

std::vector<Module> counted(std::vector<Module> modules, std::span<const ModuleId> ofItems, const Flow& flow) {
  for (uint32_t i = 0; i < ofItems.size(); ++i) {
    if (!ofItems[i]) continue;
    ++modules[ofItems[i].index].nodes;
    modules[ofItems[i].index].mainNodes += flow.isFolded(i) ? 0 : 1;
  }
  for (size_t i = modules.size(); i-- > 0;) {
    if (!modules[i].parent || modules[i].nodes == 0) continue;
    Module& parent = modules[modules[i].parent.index];
    parent.nodes += modules[i].nodes;
    parent.mainNodes += modules[i].mainNodes;
    ++parent.parts;
  }
  return modules;
}

void addFlat(Picture& picture, const Model& model, std::span<const Item> items, std::span<const ModuleId> modules,
             bool isWholeGraph, ValueFaces& faces, std::span<const Bundle> bundles = {}) {
  const Flow flow(items, model.valueCapacity(), Flow::Chips::None);
  const Framing framing;
  addBoxes(picture, {model, items, flow, modules, framing, bundles, isWholeGraph, true}, faces);
}

}  // namespace

struct PictureBuilder::Memory {
  ModuleTree tree;
  /// The graph that the items are of, if any.
  GraphId graph;
  std::vector<Item> items;
  std::vector<NodeId> outdated;
  ValueFaces faces;

  /// What follows from the items as they are now.
  struct Survey {
    Flow flow;
    std::vector<ModuleId> ofItems;
    std::vector<Module> modules;
  };
  std::optional<Survey> survey;

  void add(const Model& model, const std::vector<NodeId>& nodes) {
    for (const NodeId id : nodes) {
      if (isDrawn(model, id)) items.push_back(itemOf(model, id));
    }
    survey.reset();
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

  const Survey& surveyOf(const Model& model, GraphId wanted) {
    catchUp(model, wanted);
    if (survey) return *survey;
    Flow flow(items, model.valueCapacity(), Flow::Chips::Folded);
    std::vector<ModuleId> ofItems = tree.assign(model, graph, items, flow);
    std::vector<Module> modules = counted(tree.modules(), ofItems, flow);
    return survey.emplace(std::move(flow), std::move(ofItems), std::move(modules));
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
  const Memory::Survey& survey = memory_->surveyOf(model, framing.graph);
  const std::vector<Item>& items = memory_->items;
  Picture picture{.graph = framing.graph, .modules = survey.modules};
  if (!framing.isolation) {
    addBoxes(picture, {model, items, survey.flow, survey.ofItems, framing, bundles}, memory_->faces);
    return picture;
  }
  const std::vector<Item> part = isolated(items, *framing.isolation, model.valueCapacity());
  const auto modules = mapped(part, [&](const Item& item) {
    const uint32_t index = survey.flow.producers[item.firstValue()];
    return index == noIndex ? ModuleId() : survey.ofItems[index];
  });
  addFlat(picture, model, part, modules, part.size() == items.size(), memory_->faces, bundles);
  return picture;
}

Picture PictureBuilder::flatPictureOf(const Model& model, GraphId graph) {
  memory_->catchUp(model, graph);
  Picture picture{graph};
  addFlat(picture, model, memory_->items, std::vector<ModuleId>(memory_->items.size()), true, memory_->faces);
  return picture;
}

const std::vector<Module>& PictureBuilder::modulesOf(const Model& model, GraphId graph) {
  return memory_->surveyOf(model, graph).modules;
}

uint32_t PictureBuilder::revisionOf(const Model& model, GraphId graph) {
  memory_->surveyOf(model, graph);
  return memory_->tree.revisionOf(graph);
}

void PictureBuilder::uncover(const Model& model, Framing& framing, std::span<const NodeId> nodes) {
  const Memory::Survey& survey = memory_->surveyOf(model, framing.graph);
  const std::vector<Item>& items = memory_->items;
  const Flow& flow = survey.flow;
  const std::unordered_set<NodeId> wanted(nodes.begin(), nodes.end());
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (!wanted.contains(items[i].node) || (flow.isFolded(i) && items[i].node != nodes.back())) continue;
    if (survey.ofItems[i]) framing.expand(survey.modules, survey.ofItems[i]);
    const auto isWantedChip = [&](ValueId value) {
      const uint32_t source = flow.producers[value];
      return source != noIndex && flow.isFolded(source) && wanted.contains(items[source].node);
    };
    if (flow.isFolded(i) || std::ranges::any_of(items[i].reads, isWantedChip))
      framing.unfolded.insert(items[flow.hosts[i]].firstValue());
  }
}

Picture pictureOf(const Model& model, GraphId graph) { return PictureBuilder().flatPictureOf(model, graph); }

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
  addFlat(picture, model, items, std::vector<ModuleId>(items.size()), false, faces);
  return picture;
}

}  // namespace graft
