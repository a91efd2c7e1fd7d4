#include "ui/canvas/canvas.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/view/site_marks.h"
#include "ui/style/controls.h"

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
  setFittingZooms(legibleZoom, 1.25);
  band_->hide();
  glide_.setStartValue(1.0);
  glide_.setEndValue(0.0);
  glide_.setDuration(240);
  glide_.setEasingCurve(QEasingCurve::OutCubic);
  connect(&glide_, &QVariantAnimation::valueChanged, this,
          [this](const QVariant& remaining) { editHighlights().remaining = remaining.toFloat(); });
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
}

const Region* Canvas::pickedRegion() const {
  const std::vector<Region>& frames = highlights().frames;
  const bool isFramed = selection_.site() && !regionAround(scene(), selection_.site()->nodes).boxes.empty();
  return isFramed && !frames.empty() ? frames.data() : nullptr;
}

void Canvas::takeView() {
  const View& view = *document_.view();
  const bool sameModel = std::exchange(opening_, view.opening) == view.opening;
  const bool samePart =
      sameModel && framing_.graph == view.framing.graph && framing_.isolation == view.framing.isolation;
  if (!sameModel) {
    navigation_ = {};
    askedRoom_ = {};
  }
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
  if (isInView) focus = {subject.center().x(), subject.top() - 20};

  const std::shared_ptr<const Scene> old = sharedScene();
  const bool sameGraph = sameModel && framing_.graph == view.framing.graph;
  const bool isOverview = !sameModel || framing_.overviews != view.framing.overviews;
  const bool staysWhole = fitsItself() && framing_ == view.framing && visibleArea().contains(scene().bounds());
  framing_ = view.framing;
  if (isOverview) overview_ = framing_;
  glide_.stop();
  setScene(document_.scene());
  const bool showsWhole = isOverview || staysWhole;
  if (const auto place = std::exchange(awaitedPlace_, std::nullopt); place && sameModel) {
    goTo(*place);
  } else if (!showsWhole && (samePart || (sameGraph && !framing_.isolation))) {
    keepPlace(*old, focus);
  } else if (!showsWhole && sameGraph && !scene().rectAround(selection_.nodes()).isEmpty()) {
    showArea(scene().bounds(), qt(scene().rectAround(selection_.nodes())).center());
  } else {
    showAsMuchAsReads();
  }
  takeSites();
  if (sameModel && !awaitedNodes_.empty() && scene().boxOf(awaitedNodes_.back()))
    showNodes(std::exchange(awaitedNodes_, {}));
  Q_EMIT placeChanged();
  followRoom();
}

void Canvas::resizeEvent(QResizeEvent* event) {
  GraphView::resizeEvent(event);
  document_.setRoom({static_cast<float>(width()), static_cast<float>(height())});
  followRoom();
}

/// Until the user moves or opens something, the overview is the one for the size that the canvas has.
void Canvas::followRoom() {
  if (!document_.view() || !fitsItself() || framing_ != overview_ || partsOf(scene().picture().modules, {}).empty())
    return;
  constexpr int leastGain = 40;
  const Size room = document_.view()->room;
  const QSize change = size() - QSizeF(room.width, room.height).toSize();
  const bool isCut = !visibleArea().contains(scene().bounds()) && std::min(change.width(), change.height()) < 0;
  const bool matters = isCut || std::max(change.width(), change.height()) > leastGain;
  if (matters && std::exchange(askedRoom_, size()) != size()) document_.showOverview();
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
    const bool isSame =
        old.box(before).kind == scene().box(*after).kind &&
        (old.box(before).kind != Box::Kind::Group || old.box(before).module == scene().box(*after).module);
    // A box that opens or closes has no one place to keep, nor has the input that stood for a hidden node.
    const double distance = QLineF(focus, old.rectOf(before).center()).length() + (isSame ? 0 : reach);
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
  // What a group held comes out of it, and its frame grows from it.
  Overlay& overlay = editHighlights();
  for (const uint32_t index : scene().boxesNear(visibleArea())) {
    const auto before = scene().box(index).standsForNodes() ? old.boxOf(scene().box(index).node) : std::nullopt;
    if (before) travelled.try_emplace(index, scene().rectOf(index).center() - old.rectOf(*before).center() - shift);
  }
  for (const auto& [box, way] : travelled) overlay.travelled[box] = plain(way);
  for (uint32_t i = 0; i < scene().picture().frames.size(); ++i) {
    const Rect before = old.rectOf(scene().picture().frames[i].module);
    if (!before.isEmpty()) overlay.oldFrames[i] = before.moved(plain(shift));
  }
  overlay.remaining = 1;
  glide_.start();
}

void Canvas::takeSites() {
  snapshot_ = document_.snapshot();
  const bool fits = snapshot_ && snapshot_->opening == opening_;
  Overlay& overlay = editHighlights();
  overlay.sites.clear();
  overlay.tallies.clear();
  if (fits) addSites(overlay, scene(), snapshot_->findings, selection_.findings(), selection_.site());
  if (!showsSites_) overlay.sites.clear();
  takeMarks();
}

void Canvas::setShowsSites(bool shows) {
  showsSites_ = shows;
  takeSites();
}

void Canvas::takeMarks() {
  Marks marks;
  if (const Site* site = selection_.site(); site && selection_.findings()) {
    marks = marksOf(*site);
    marks.frames.push_back({site->nodes, tintOf(*site), tagOf(*selection_.findings()->rule, *site)});
  }
  for (const auto& [layer, more] : selection_.marks()) marks.add(more);
  setMarks(std::move(marks));
  if (pickedRegion() || document_.isIdle()) pickedRect_ = pickedRegion() ? qt(pickedRegion()->rect) : QRectF();
  Overlay& overlay = editHighlights();
  overlay.picked.clear();
  const ModuleId module = overlay.pickedModule = selection_.module();
  const bool hasFrame = std::ranges::count(scene().picture().frames, module, &Picture::Frame::module) > 0;
  for (const NodeId node : module && !hasFrame ? scene().nodesIn(module) : selection_.nodes()) {
    if (const auto box = scene().boxOf(node)) overlay.picked.insert(*box);
  }
  Q_EMIT moved();
}

std::optional<uint32_t> Canvas::pickedBox() const {
  if (!selection_.module()) return scene().boxOf(selection_.node());
  return highlights().picked.size() == 1 ? std::optional(*highlights().picked.begin()) : std::nullopt;
}

ModuleId Canvas::currentModule() const {
  if (selection_.module()) return selection_.module();
  const std::vector<Module>& modules = scene().picture().modules;
  for (const ModuleId module : outwardsFrom(modules, scene().moduleOf(selection_.node()))) {
    if (isGroup(modules, module)) return module;
  }
  return {};
}

ModuleId Canvas::moduleAroundView() const {
  const auto frame = scene().frameAround({QPointF(centre().x(), visibleArea().top()), centre()});
  return frame ? scene().picture().frames[*frame].module : ModuleId();
}

bool Canvas::isOpen(ModuleId module) const {
  const std::vector<Module>& modules = scene().picture().modules;
  return std::ranges::all_of(outwardsFrom(modules, module), [&](ModuleId id) { return framing_.isOpen(modules, id); });
}

void Canvas::setOpen(ModuleId module, bool open) {
  selection_.pickModule(module);
  document_.reframe([shown = sharedScene(), module, open](Framing& framing) {
    open ? framing.expand(shown->picture().modules, module) : framing.collapse(shown->picture().modules, module);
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
  const auto isHidden = [&](NodeId node) {
    const auto box = scene().boxOf(node);
    return box && !scene().shows(node) && scene().box(*box).kind != Box::Kind::Match;
  };
  if (last && !isHidden(nodes.back())) {
    jumpTo(qt(scene().rectAround(nodes)), scene().rectOf(*last).center());
    if (std::ranges::none_of(nodes, isHidden)) return;
  } else if (last) {
    notePlace();
  }
  document_.uncover(nodes);
  awaitedNodes_ = nodes;
}

void Canvas::revealModule(ModuleId module) {
  const QRectF rect = qt(scene().rectOf(module));
  if (rect.isEmpty()) return;
  const auto first = scene().boxNearest({rect.center().x(), rect.top()});
  if (!visibleArea().intersects(rect)) notePlace();
  const double scale = std::max(zoom(), 0.75);
  const double half = height() / scale / 2 - 40;
  const bool fits = rect.height() < 2 * half;
  const double x = rect.width() * scale < width() || !first ? rect.center().x() : scene().rectOf(*first).center().x();
  lookAt({x, fits ? rect.center().y() : rect.top() + half}, scale);
}

}  // namespace graft::ui
