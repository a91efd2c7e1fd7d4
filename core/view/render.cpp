#include "core/view/render.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/layout/picture_builder.h"
#include "core/layout/svg.h"
#include "core/view/site_marks.h"

namespace graft {
namespace {

GraphId graphNamed(const Model& model, const std::string& scope) {
  const std::vector<GraphId> graphs = model.graphs();
  const auto scopes = mapped(graphs, [&](GraphId graph) { return scopeOf(model, graph); });
  const auto found = std::ranges::find(scopes, scope);
  if (found == scopes.end()) fail("there is no body or function `{}`{}", scope, suggestion(scope, scopes));
  return graphs[found - scopes.begin()];
}

Framing framingFor(const Model& model, const RenderOptions& options) {
  if (options.at.empty()) return {graphNamed(model, options.scope)};
  const Node& node = model[findNode(model, options.at, options.scope)];
  return {.graph = node.graph, .isolation = Isolation{.anchors = {firstOutput(node)}, .reach = options.reach}};
}

}  // namespace

Rendering render(const Model& model, const std::function<std::vector<FindingsPtr>()>& match,
                 const std::function<Drawing(Picture)>& draw, const RenderOptions& options) {
  PictureBuilder pictures;
  Framing framing = framingFor(model, options);
  Picture picture = pictures.pictureOf(model, framing);
  if (options.collapse != "none") {
    framing.closed = options.collapse == "all" ? outermostParts(picture.modules) : repeatedParts(picture.modules);
    picture = pictures.pictureOf(model, framing);
  }
  std::vector<bool> isDrawn(model.nodeCapacity());
  for (const Box& box : picture.boxes) {
    if (box.kind == Box::Kind::Node) isDrawn[box.node.index] = true;
  }

  const std::vector<FindingsPtr> all = match();
  Marks marks;
  for (const auto& [rule, site] : sitesToFrame(all, all.size() == 1 ? all[0].get() : nullptr)) {
    if (isDrawn.at(site->root.index)) marks.frames.push_back({site->nodes, tintOf(*site), tagOf(*rule, *site)});
  }
  const Drawing drawing = draw(std::move(picture));
  return {svgOf(drawing, marks, {options.dark ? SvgOptions::Colours::Dark : SvgOptions::Colours::Light}),
          drawing.picture.boxes.size(), marks.frames.size()};
}

}  // namespace graft
