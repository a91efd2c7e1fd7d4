#include "ui/canvas/canvas.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/view/site_marks.h"
#include "ui/style/controls.h"
#include "ui/widgets/site_regions.h"

namespace graft::ui {
namespace {

/// The box of `scene` that stands for the same as `box` of another.
std::optional<uint32_t> counterpart(const Scene& scene, const Box& box) {
  if (!box.standsForNodes() && box.kind != Box::Kind::Input) return std::nullopt;
  const auto same = box.standsForNodes() ? scene.boxOf(box.node) : std::nullopt;
  return same ? same : scene.boxMaking(box.value);
}

}  // namespace

Canvas::Canvas(Document& document, Selection& selection)
    : document_(document), selection_(selection), band_(new QRubberBand(QRubberBand::Rectangle, this)) {
  setMinimumSize(240, 160);
  setMouseTracking(true);
  setAccessibleName("Graph");
  band_->hide();
  glide_.setStartValue(1.0);
  glide_.setEndValue(0.0);
  glide_.setDuration(240);
  glide_.setEasingCurve(QEasingCurve::OutCubic);
  connect(&glide_, &QVariantAnimation::valueChanged, this,
          [this](const QVariant& remaining) { editHighlights().remaining = remaining.toDouble(); });
  connect(&document, &Document::viewChanged, this, &Canvas::takeView);
  connect(&document, &Document::activityChanged, this, [this] {
    setHint(!document_.isIdle() ? document_.activity() + "…"
            : document_.view()  ? QString("This graph has no nodes.")
                                : QString("Open a model, or drop one here."));
    if (!document_.isIdle()) return;
    awaitedNodes_.clear();
    awaitedPlace_.reset();
    if (!pickedRegion()) pickedRect_ = {};
  });
  connect(&selection, &Selection::changed, this, &Canvas::takeSites);
  connect(&selection, &Selection::nodeChanged, this, &Canvas::takeMarks);
  connect(&selection, &Selection::marksChanged, this, &Canvas::takeMarks);
  connect(&selection, &Selection::revealWanted, this, &Canvas::reveal);
  connect(&selection, &Selection::moduleRevealWanted, this, &Canvas::revealModule);
  connect(this, &GraphView::boxDoubleClicked, this, &Canvas::open);
  connect(this, &GraphView::moved, this, [this] {
    if (const auto nearest = scene().boxNearest(centre())) document_.lookAt(scene().box(*nearest).value);
  });
}

const Region* Canvas::pickedRegion() const {
  const std::vector<Region>& frames = highlights().frames;
  return selection_.site() && !frames.empty() && !scene().rectAround(selection_.site()->nodes).isEmpty() ? frames.data()
                                                                                                         : nullptr;
}

void Canvas::takeView() {
  const View& view = *document_.view();
  const bool sameModel = std::exchange(opening_, view.opening) == view.opening;
  const bool samePart =
      sameModel && framing_.graph == view.framing.graph && framing_.isolation == view.framing.isolation;
  if (!sameModel) navigation_ = {};
  if (sameModel && !samePart && !awaitedPlace_) notePlace();

  // What the user works on is what must stay put.
  QRectF subject = qt(scene().rectOf(selection_.module()));
  if (!subject.intersects(visibleArea())) subject = pickedRect_;
  pickedRect_ = {};
  const bool isInView = subject.intersects(visibleArea()) && subject.top() > visibleArea().top();
  QPointF focus = centre();
  if (visibleArea().top() < scene().bounds().top()) focus.setY(scene().bounds().top());
  if (const QRectF node = qt(scene().rectAround(selection_.nodes())); node.intersects(visibleArea()))
    focus = node.center();
  if (isInView) focus = {subject.center().x(), subject.top() - rankGap};

  const std::shared_ptr<const Scene> old = sharedScene();
  const bool sameGraph = sameModel && framing_.graph == view.framing.graph;
  framing_ = view.framing;
  glide_.stop();
  setScene(document_.scene());
  if (const auto place = std::exchange(awaitedPlace_, std::nullopt); place && sameModel) {
    goTo(*place);
  } else if (samePart || (sameGraph && !framing_.isolation)) {
    keepPlace(*old, focus);
  } else if (sameGraph && !scene().rectAround(selection_.nodes()).isEmpty()) {
    showArea(scene().bounds(), qt(scene().rectAround(selection_.nodes())).center());
  } else {
    showStart();
  }
  takeSites();
  if (sameModel && !awaitedNodes_.empty() && scene().boxOf(awaitedNodes_.back()))
    showNodes(std::exchange(awaitedNodes_, {}));
  Q_EMIT placeChanged();
}

/// The box nearest to `focus` stays where it is on the screen, and the others glide around it.
void Canvas::keepPlace(const Scene& old, QPointF focus) {
  std::unordered_map<uint32_t, QPointF> travelled;
  QPointF shift;
  double nearest = INFINITY;
  constexpr double reach = 4000;
  const QRectF area = visibleArea().intersected(QRectF(focus, focus).adjusted(-1e6, -4 * reach, 1e6, 4 * reach));
  for (const uint32_t before : old.boxesNear(area.adjusted(0, -reach, 0, reach))) {
    const auto after = counterpart(scene(), old.box(before));
    if (!after) continue;
    const QPointF way = scene().rectOf(*after).center() - old.rectOf(before).center();
    travelled.try_emplace(*after, way);
    // A box that opens or closes has no one place to keep, nor has the input that stood for a hidden node.
    const double distance = QLineF(focus, old.rectOf(before).center()).length() +
                            (old.box(before).kind == scene().box(*after).kind ? 0 : reach);
    if (distance < nearest) {
      nearest = distance;
      shift = way;
    }
  }
  for (auto& [box, way] : travelled) way -= shift;
  // A stub or an output moves with the node at the other end of its line.
  for (const uint32_t index : scene().linksNear(area.translated(shift))) {
    const Link& link = scene().picture().links[index];
    if (scene().box(link.from).kind == Box::Kind::Stub && travelled.contains(link.to))
      travelled[link.from] = travelled[link.to];
    if (scene().box(link.to).kind == Box::Kind::Output && travelled.contains(link.from))
      travelled[link.to] = travelled[link.from];
  }
  centreOn(centre() + shift);
  const auto stays = [&](uint32_t box) {
    const auto way = travelled.find(box);
    return !visibleArea().intersects(scene().rectOf(box)) ||
           (way != travelled.end() && way->second.manhattanLength() < 1);
  };
  if (std::ranges::all_of(scene().boxesNear(visibleArea()), stays)) return;
  editHighlights().travelled = std::move(travelled);
  editHighlights().remaining = 1;
  glide_.start();
}

void Canvas::takeSites() {
  snapshot_ = document_.snapshot();
  const bool fits = snapshot_ && snapshot_->opening == opening_;
  Highlights& highlights = editHighlights();
  highlights.sites =
      fits ? regionsOf(scene(), *snapshot_, selection_.findings(), selection_.site()) : std::vector<Region>();
  highlights.tallies.clear();
  if (fits) highlights.tallies = talliesOfGroups(scene(), *snapshot_, selection_.findings());
  takeMarks();
}

void Canvas::takeMarks() {
  Marks marks;
  if (const Site* site = selection_.site(); site && selection_.findings()) {
    marks = marksOf(*site);
    marks.frames.push_back({site->nodes, tintOf(*site), tagOf(*selection_.findings()->rule, *site)});
  }
  for (const auto& [layer, more] : selection_.marks()) marks.add(more);
  setMarks(std::move(marks));
  if (pickedRegion() || document_.isIdle()) pickedRect_ = pickedRegion() ? pickedRegion()->rect : QRectF();
  Highlights& highlights = editHighlights();
  highlights.picked.clear();
  for (const NodeId node : selection_.nodes()) {
    if (const auto box = scene().boxOf(node)) highlights.picked.insert(*box);
  }
  if (const Rect rect = scene().rectOf(selection_.module()); !rect.isEmpty()) {
    const auto box = pickedBox();
    if (box) highlights.picked.insert(*box);
    if (!box) {
      highlights.frames.push_back({qt(frameAround(rect).grown(10, 0)), Tint::Accent,
                                   "▾ " + qt(scene().picture().modules[selection_.module().index].name), true});
    }
  }
  Q_EMIT moved();
}

std::optional<uint32_t> Canvas::pickedBox() const {
  if (!selection_.module()) return scene().boxOf(selection_.node());
  const QRectF rect = qt(scene().rectOf(selection_.module()));
  for (const uint32_t index : scene().boxesNear({rect.topLeft(), QSizeF(1, 1)})) {
    if (scene().box(index).kind == Box::Kind::Group && rect.contains(scene().rectOf(index).center()) &&
        contains(outwardsFrom(scene().picture().modules, selection_.module()), scene().box(index).module))
      return index;
  }
  return std::nullopt;
}

ModuleId Canvas::currentModule() const {
  if (selection_.module()) return selection_.module();
  const std::vector<Module>& modules = scene().picture().modules;
  for (const ModuleId module : outwardsFrom(modules, scene().moduleOf(selection_.node()))) {
    if (modules[module.index].nodes > 1) return module;
  }
  return {};
}

void Canvas::setClosed(ModuleId module, bool closed) {
  selection_.pickModule(module);
  document_.reframe([module, closed](Framing& framing) {
    framing.closed.erase(module);
    if (closed) framing.closed.insert(module);
  });
}

Place Canvas::place() const {
  Place here{.graph = framing_.graph, .isolation = framing_.isolation, .zoom = zoom()};
  if (const auto nearest = scene().boxNearest(centre())) {
    const Box& box = scene().box(*nearest);
    here.node = box.standsForNodes() ? box.node : NodeId();
    here.value = box.value;
    here.offset = centre() - scene().rectOf(*nearest).center();
  }
  return here;
}

void Canvas::notePlace() {
  navigation_.leave(place());
  Q_EMIT placeChanged();
}

void Canvas::goTo(const Place& place) {
  if (const auto box = counterpart(scene(), {Box::Kind::Node, place.node, place.value})) {
    lookAt(scene().rectOf(*box).center() + place.offset, place.zoom);
  } else {
    showStart();
  }
}

void Canvas::go(bool forwards) {
  if (!canGo(forwards) || awaitedPlace_) return;
  const Place there = navigation_.go(forwards, place());
  if (there.graph == framing_.graph && there.isolation == framing_.isolation) {
    goTo(there);
  } else {
    awaitedPlace_ = there;
    document_.reframe([there](Framing& framing) {
      framing.graph = there.graph;
      framing.isolation = there.isolation;
    });
  }
  Q_EMIT placeChanged();
}

void Canvas::jumpTo(const QRectF& area, QPointF preferred) {
  if (!visibleArea().intersects(area)) notePlace();
  showArea(area, preferred);
}

void Canvas::reveal(const std::vector<NodeId>& nodes) {
  if (nodes.empty()) return;
  const auto last = scene().boxOf(nodes.back());
  const auto isInGroup = [&](NodeId node) {
    const auto box = scene().boxOf(node);
    return box && scene().box(*box).kind == Box::Kind::Group;
  };
  if (last && std::ranges::none_of(nodes, isInGroup)) {
    jumpTo(qt(scene().rectAround(nodes)), scene().rectOf(*last).center());
    return;
  }
  if (last) notePlace();
  document_.uncover(nodes);
  awaitedNodes_ = nodes;
}

void Canvas::revealModule(ModuleId module) {
  const QRectF rect = qt(scene().rectOf(module));
  if (rect.isEmpty()) return;
  const auto first = scene().boxNearest({rect.center().x(), rect.top()});
  if (!visibleArea().intersects(rect)) notePlace();
  const double scale = std::max(zoom(), 0.75);
  const double half = height() / scale / 2 - rankGap;
  const bool fits = rect.height() < 2 * half;
  const double x = rect.width() * scale < width() || !first ? rect.center().x() : scene().rectOf(*first).center().x();
  lookAt({x, fits ? rect.center().y() : rect.top() + half}, scale);
}

}  // namespace graft::ui
