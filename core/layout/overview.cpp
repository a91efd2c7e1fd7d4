// Chooses the first picture of a graph by trying: it opens one module after another, the most telling first, and keeps
// each that leaves the drawing legible in the room that there is.
#include "core/layout/overview.h"

#include "core/layout/font.h"
#include "core/layout/layout.h"
#include "core/layout/picture_builder.h"

namespace graft {
namespace {

constexpr size_t mostBoxes = 32;

bool fits(const Drawing& drawing, Size room) {
  const Rect needed = drawing.bounds.grown(drawingMargin, drawingMargin);
  return drawing.picture.boxes.size() <= mostBoxes && needed.width() * legibleZoom <= room.width &&
         needed.height() * legibleZoom <= room.height;
}

/// Whether opening it shows the model's design, and not only nodes.
bool hasDesign(const std::vector<Module>& modules, ModuleId module) {
  const auto isLayer = [&](ModuleId part) {
    const Module& own = modules[part.index];
    return own.mainNodes > 2 && (own.family == Family::Layer || own.family == Family::Attention);
  };
  return modules[module.index].kind == Module::Kind::Stack ||
         std::ranges::count_if(partsOf(modules, module), isLayer) > 1;
}

}  // namespace

GraphId graphToStartWith(const Model& model) {
  constexpr size_t fewest = 32;
  constexpr size_t factor = 8;
  const std::vector<NodeId> nodes = model.graphs().size() > 1 ? model.nodesOf(Model::mainGraph) : std::vector<NodeId>();
  std::pair<size_t, GraphId> largest{std::max(fewest, factor * nodes.size()), Model::mainGraph};
  for (const NodeId node : nodes) {
    for (const GraphId body : model[node].bodies()) {
      if (const size_t size = model.nodesOf(body).size(); size > largest.first) largest = {size, body};
    }
  }
  return largest.second;
}

void openOverview(PictureBuilder& pictures, const Model& model, Framing& framing, Size room) {
  constexpr size_t fewBoxes = 7;
  constexpr float lowestRow = 40;
  constexpr float leastShare = 0.1F;
  Drawing drawing = layOut(pictures.pictureOf(model, framing));
  const std::vector<Module>& modules = pictures.modulesOf(model, framing.graph);
  if (!fits(drawing, room)) {
    framing.isTerse = !drawing.picture.hidden.empty() && !partsOf(modules, {}).empty();
    return;
  }
  const bool isSmall = drawing.picture.hidden.size() <= mostBoxes;
  float whole = 0;
  for (const Box& box : drawing.picture.boxes) whole += box.importance;

  // Each try goes through all the nodes.
  size_t tries = std::clamp<size_t>(400'000 / (model.nodeCount() + 1), 4, 40);
  for (std::set<ModuleId> tried; tries > 0 && (drawing.bounds.height() + lowestRow) * legibleZoom < room.height;
       --tries) {
    const std::vector<Box>& boxes = drawing.picture.boxes;
    const auto interestOf = [&](const Box& box) {
      if (box.kind != Box::Kind::Group || box.face->isSlim || tried.contains(box.module)) return 0.0F;
      const bool isTelling =
          hasDesign(modules, box.module) && (box.frame != noIndex || box.importance > leastShare * whole);
      if (!isTelling && !isSmall && boxes.size() >= fewBoxes) return 0.0F;
      // One member says what a whole stack is.
      return (1 + box.importance) * (box.face->repeats > 1 ? 4.0F : 1.0F);
    };
    const auto best = std::ranges::max_element(boxes, {}, interestOf);
    if (best == boxes.end() || interestOf(*best) == 0) return;
    tried.insert(best->module);
    Framing wider = framing;
    wider.expand(modules, best->module);
    if (Drawing trial = layOut(pictures.pictureOf(model, wider)); fits(trial, room)) {
      drawing = std::move(trial);
      framing = std::move(wider);
    }
  }
}

}  // namespace graft
