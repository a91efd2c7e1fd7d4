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
                 const RenderOptions& options) {
  PictureBuilder pictures;
  Framing framing = framingFor(model, options);
  const std::vector<FindingsPtr> all = match();
  const LiveFindings* only = all.size() == 1 ? all[0].get() : nullptr;
  std::vector<FramedSite> sites = sitesToFrame(all, only);
  std::erase_if(sites, [&](const FramedSite& item) { return model[item.site->root].graph != framing.graph; });

  using enum Framing::Closed;
  if (options.collapse == "auto") {
    openOverview(pictures, model, framing, pageRoom);
    if (only && !sites.empty()) pictures.uncover(model, framing, sites[0].site->nodes);
  } else {
    framing.closeOnly(pictures.modulesOf(model, framing.graph), options.collapse == "none"  ? None
                                                                : options.collapse == "all" ? All
                                                                                            : Repeats);
  }
  const Drawing drawing = layOut(pictures.pictureOf(model, framing));
  const DrawingIndex index(drawing);
  Overlay overlay;
  addSites(overlay, index, all, only);
  std::erase_if(sites, [&](const FramedSite& item) { return !index.boxOf(item.site->root); });
  const auto colours = options.dark ? SvgOptions::Colours::Dark : SvgOptions::Colours::Light;
  return {svgOf(index, overlay, {.colours = colours, .hasKey = true}), drawing.rects.size(), sites.size()};
}

}  // namespace graft
