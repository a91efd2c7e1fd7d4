#include "core/report/figure.h"

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/history/provenance.h"
#include "core/layout/drawing_index.h"
#include "core/layout/overview.h"
#include "core/layout/picture_builder.h"

namespace graft {

Figure figureOf(std::string caption, const Model& model, std::vector<NodeId> nodes, Marks marks) {
  constexpr size_t mostNodes = 40;
  std::erase_if(nodes, [&](NodeId id) { return !model[id].alive || model[id].isConstant(); });
  if (nodes.empty()) return {std::move(caption)};
  sortUnique(nodes);
  model.sortNodes(nodes);
  std::erase_if(nodes, [&, graph = model[nodes[0]].graph](NodeId id) { return model[id].graph != graph; });
  if (nodes.size() > mostNodes) {
    caption += fmt::format(": the last {} of {} nodes", mostNodes, nodes.size());
    nodes.erase(nodes.begin(), nodes.end() - mostNodes);
  }
  return {std::move(caption), layOut(pictureOf(model, nodes)), std::move(marks)};
}

std::vector<Figure> figuresOf(const Model& model, const Edit& edit, Timeline& timeline, size_t count) {
  timeline.goTo(count);
  std::vector<NodeId> after = nodesLeftBy(model, edit);
  append(after, edit.matched);
  std::vector<NodeId> before = after;
  append(before, edit.removed);
  std::vector<Figure> figures;
  timeline.goTo(count - 1);
  figures.push_back(figureOf("Before", model, std::move(before), tinted(edit.removed, Tint::Bad, "−")));
  timeline.goTo(count);
  figures.push_back(figureOf("After", model, std::move(after), tinted(edit.added, Tint::Good, "+")));
  return figures;
}

Figure overviewOf(std::string caption, const Model& model, const std::vector<Findings>& findings) {
  constexpr size_t mostBoxes = 100;
  PictureBuilder pictures;
  Framing framing{graphToStartWith(model)};
  if (framing.graph != Model::mainGraph) caption += " This is " + scopeOf(model, framing.graph) + ".";
  openOverview(pictures, model, framing, pageRoom);
  Figure figure{std::move(caption), layOut(pictures.pictureOf(model, framing))};
  if (figure.drawing.rects.size() > mostBoxes) return {};
  const DrawingIndex index(figure.drawing);
  const auto count = [&](NodeId root, Tally tally, const Mark& mark) {
    if (!index.shows(root)) {
      figure.marks.tallies.emplace_back(root, tally);
    } else if (Mark& known = figure.marks.nodes[root]; mark.tint > known.tint) {
      known = mark;
    }
  };
  for (const Findings& found : findings) {
    for (const Site& site : found.matches) count(site.root, {1, 0}, {Tint::Good, "✓"});
    for (const Site& site : found.nearMisses) {
      if (!site.isSettled()) count(site.root, {0, 1}, {Tint::Near, "△"});
    }
  }
  return figure;
}

Marks tinted(const std::vector<NodeId>& nodes, Tint tint, const std::string& sign) {
  Marks marks;
  for (const NodeId id : nodes) marks.nodes[id] = {tint, sign};
  return marks;
}

void addMarks(Marks& marks, const ModelDiff::Hunk& hunk, DiffSide side) {
  const bool isBefore = side == DiffSide::Before;
  for (const ModelDiff::NodeRef& node : isBefore ? hunk.removed : hunk.added)
    marks.nodes[node.id] = isBefore ? Mark{Tint::Bad, "−"} : Mark{Tint::Good, "+"};
  for (const ModelDiff::Changed& node : hunk.changed) {
    if (!node.details.empty()) marks.nodes[(isBefore ? node.before : node.after).id] = {Tint::Near, "~"};
  }
}

}  // namespace graft
