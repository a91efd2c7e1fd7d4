#include "core/view/view_state.h"

#include "core/base/algorithm.h"
#include "core/base/self_check.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

std::vector<Crumb> trailTo(const Model& model, GraphId graph) {
  std::vector<Crumb> trail;
  for (; graph && graph != Model::mainGraph; graph = model.parentOf(graph)) {
    const Graph& inner = model[graph];
    trail.push_back(
        {graph, inner.isFunction ? inner.function.name() : model[inner.owner].op.type() + " " + inner.ownerAttribute});
  }
  trail.push_back({Model::mainGraph, "main"});
  std::ranges::reverse(trail);
  return trail;
}

void checkSamePicture(const Picture& patched, const Picture& fresh) {
  const auto boxOf = [](const Box& box) {
    return std::tie(box.kind, box.node, box.value, box.face->title, box.face->detail, box.face->shape, box.face->names,
                    box.face->isMinor);
  };
  const auto endsOf = [](const Link& link) { return std::pair(link.from, link.to); };
  if (!std::ranges::equal(patched.boxes, fresh.boxes, {}, boxOf, boxOf) ||
      !std::ranges::equal(patched.links, fresh.links, {}, endsOf, endsOf))
    selfCheckFailed("the patched picture differs from a fresh one");
}

}  // namespace

void ViewState::uncover(const Model& model, const std::vector<NodeId>& nodes) {
  for (const NodeId id : nodes) {
    if (id.index >= model.nodeCapacity() || !model[id].alive) continue;
    framing_.graph = model[id].graph;
    framing_.isolation.reset();
    for (const ModuleId module : pictures_.modulesAround(model, id)) framing_.closed.erase(module);
  }
}

void ViewState::isolate(const Model& model, Isolation::Kind kind, const std::vector<NodeId>& nodes) {
  framing_.isolation = {kind};
  for (const NodeId id : nodes) {
    if (id.index < model.nodeCapacity()) framing_.isolation->anchors.push_back(firstOutput(model[id]));
  }
}

void ViewState::forget(const Model& model, const ChangeSet& changed) {
  if (changed.everything || changed.nodes.size() > model.nodeCount()) {
    pictures_.forgetAll();
  } else {
    pictures_.forget(model, changed.nodes, changed.values);
  }
}

View ViewState::draft(const Model& model, std::span<const Bundle> bundles) {
  if (!contains(model.graphs(), framing_.graph)) {
    framing_.graph = Model::mainGraph;
    framing_.isolation.reset();
  }
  Picture picture = pictures_.pictureOf(model, framing_, bundles);
  // A fresh builder numbers the modules anew, so closed ones would be others.
  if (isSelfChecking() && framing_.closed.empty())
    checkSamePicture(picture, PictureBuilder().pictureOf(model, framing_, bundles));
  return {{std::move(picture)}, framing_, trailTo(model, framing_.graph)};
}

}  // namespace graft
