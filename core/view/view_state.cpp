#include "core/view/view_state.h"

#include "core/base/algorithm.h"
#include "core/base/self_check.h"
#include "core/graph/queries.h"
#include "core/layout/overview.h"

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
                    box.face->isMinor, box.importance);
  };
  const auto endsOf = [](const Link& link) { return std::pair(link.from, link.to); };
  if (!std::ranges::equal(patched.boxes, fresh.boxes, {}, boxOf, boxOf) ||
      !std::ranges::equal(patched.links, fresh.links, {}, endsOf, endsOf))
    selfCheckFailed("the patched picture differs from a fresh one");
}

}  // namespace

void ViewState::showOverview() {
  framing_.unfolded.clear();
  framing_.collapsedRules.clear();
  framing_.isolation.reset();
  shown_[framing_.graph] = 0;
  ++framing_.overviews;
}

void ViewState::enter(const Model& model) {
  const uint32_t revision = pictures_.revisionOf(model, framing_.graph);
  if (std::exchange(shown_[framing_.graph], revision) == revision) return;
  Framing overview{.graph = framing_.graph, .open = framing_.open};
  overview.closeOnly(pictures_.modulesOf(model, framing_.graph), Framing::Closed::All);
  openOverview(pictures_, model, overview, lastRoom_ = room_);
  framing_.open = std::move(overview.open);
  framing_.isTerse = overview.isTerse;
  ++framing_.overviews;
}

void ViewState::uncover(const Model& model, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return id.index >= model.nodeCapacity() || !model[id].alive; });
  if (nodes.empty()) return;
  framing_.graph = model[nodes.back()].graph;
  framing_.isolation.reset();
  enter(model);
  pictures_.uncover(model, framing_, nodes);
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
  if (shown_.empty() && framing_.graph == Model::mainGraph) framing_.graph = graphToStartWith(model);
  if (!contains(model.graphs(), framing_.graph)) {
    framing_.graph = Model::mainGraph;
    framing_.isolation.reset();
  }
  enter(model);
  // The modules are kept through changes on purpose, so only the nodes can be held against a fresh picture.
  if (isSelfChecking())
    checkSamePicture(pictures_.flatPictureOf(model, framing_.graph), pictureOf(model, framing_.graph));
  return {{pictures_.pictureOf(model, framing_, bundles)}, framing_, trailTo(model, framing_.graph), 0, lastRoom_};
}

}  // namespace graft
