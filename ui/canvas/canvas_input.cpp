// What the mouse and the keys do on the canvas.
#include <QMouseEvent>

#include "core/base/algorithm.h"
#include "core/view/site_marks.h"
#include "ui/canvas/canvas.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

/// How near the pointer must be to a line, in pixels of the screen.
constexpr double linkReach = 5;

std::optional<Scene::Direction> directionOf(int key) {
  switch (key) {
    case Qt::Key_Up: return Scene::Direction::Up;
    case Qt::Key_Down: return Scene::Direction::Down;
    case Qt::Key_Left: return Scene::Direction::Left;
    case Qt::Key_Right: return Scene::Direction::Right;
    default: return std::nullopt;
  }
}

/// The smallest site there.
const Region* regionAt(const Scene& scene, const Overlay& overlay, QPointF point) {
  const auto isThere = [&](const Rect& rect) { return rect.contains(plain(point)); };
  const Region* smallest = nullptr;
  for (const Region& region : overlay.sites) {
    if (!isThere(region.rect) || std::ranges::none_of(piecesOf(scene, region), isThere)) continue;
    if (!smallest || region.rect.height() < smallest->rect.height()) smallest = &region;
  }
  return smallest;
}

bool isOnChip(const Scene& scene, uint32_t box, QPointF point) {
  return qt(scene.drawing().chipOf(box)).contains(point);
}

}  // namespace

void Canvas::pick(const Box& box) {
  if (box.kind == Box::Kind::Group) {
    selection_.pickModule(box.module);
    return;
  }
  selection_.pickNode(box.node);
  if (box.kind != Box::Kind::Match || !snapshot_) return;
  const std::shared_ptr<const Snapshot> snapshot = snapshot_;
  const LiveFindings* findings = snapshot->findingsOf(box.face->names);
  if (!findings) return;
  const auto site =
      std::ranges::find_if(findings->matches, [&](const Site& item) { return contains(item.nodes, box.node); });
  if (site != findings->matches.end()) selection_.pickSite(findings->rule->name, *site);
}

void Canvas::open(const Box& box) {
  if (box.kind == Box::Kind::Group) setOpen(box.module, true);
  if (box.kind == Box::Kind::Match)
    document_.reframe([rule = box.face->names](Framing& framing) { framing.collapsedRules.erase(rule); });
  if (box.face->inner) document_.show(box.face->inner);
}

void Canvas::toggleChip(const Box& box) {
  selection_.pickNode(box.node);
  document_.reframe([value = box.value](Framing& framing) {
    if (framing.unfolded.erase(value) == 0) framing.unfolded.insert(value);
  });
}

void Canvas::followToSource(const Box& box) {
  if (box.node) {
    selection_.pickNode(box.node);
    reveal({box.node});
  } else if (const auto source = scene().boxMaking(box.value); source && box.kind == Box::Kind::Stub) {
    jumpTo(scene().rectOf(*source), scene().rectOf(*source).center());
  } else {
    selection_.pickNode({});
  }
}

void Canvas::followLink(uint32_t index, QPointF from) {
  const Link& link = scene().picture().links[index];
  const auto distance = [&](uint32_t box) { return QLineF(from, scene().rectOf(box).center()).length(); };
  const uint32_t end = distance(link.from) > distance(link.to) ? link.from : link.to;
  const QRectF rect = scene().rectOf(end);
  if (!visibleArea().contains(rect)) jumpTo(rect, rect.center());
  if (scene().box(end).standsForNodes()) pick(Box(scene().box(end)));
}

void Canvas::click(QPointF point, Qt::KeyboardModifiers modifiers) {
  if (const auto index = scene().boxAt(point)) {
    const Box box = scene().box(*index);
    if (box.kind == Box::Kind::Node && modifiers.testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier)) {
      std::vector<NodeId> nodes = selection_.nodes();
      if (std::erase(nodes, box.node) == 0) nodes.push_back(box.node);
      selection_.pickNodes(std::move(nodes));
    } else if (isOnChip(scene(), *index, point)) {
      toggleChip(box);
    } else if (box.standsForNodes() || box.kind == Box::Kind::Output) {
      pick(box);
    } else {
      followToSource(box);
    }
    return;
  }
  if (const auto link = scene().linkAt(point, linkReach / zoom())) {
    selection_.pickValue(scene().picture().links[*link].value);
    return;
  }
  if (const auto frame = scene().titleAt(point)) {
    const ModuleId module = scene().picture().frames[*frame].module;
    const bool isOnSign = std::abs(point.x() - scene().drawing().titleRects[*frame].left) < 12;
    isOnSign ? setOpen(module, false) : selection_.pickModule(module);
    return;
  }
  selection_.pickNode({});
  if (const Region* region = regionAt(scene(), highlights(), point))
    selection_.pickSite(std::string(region->rule->name), *region->site);
}

QString Canvas::tipAt(QPointF point) const {
  const auto index = scene().boxAt(point);
  if (!index) {
    const auto link = scene().linkAt(point, linkReach / zoom());
    const Region* region = regionAt(scene(), highlights(), point);
    if (const auto frame = link ? std::nullopt : scene().titleAt(point))
      return qt(scene().picture().frames[*frame].face->names) + "\nDouble-click to close";
    if (!link) return region ? qt(tagOf(*region->rule, *region->site)) : QString();
    const Link& ends = scene().picture().links[*link];
    return qt(scene().box(ends.from).face->title + " → " + scene().box(ends.to).face->title) +
           "\nClick for its values, and double-click to go to its far end";
  }
  const Box& box = scene().box(*index);
  if (isOnChip(scene(), *index, point))
    return qt(box.face->chip) +
           (box.face->isUnfolded ? "\nClick to fold it away" : "\nClick to see how it is computed");
  const bool opens = box.kind == Box::Kind::Group || box.kind == Box::Kind::Match;
  return GraphView::tipAt(point) + (box.face->inner               ? "\nDouble-click to enter"
                                    : opens                       ? "\nDouble-click to open"
                                    : box.kind == Box::Kind::Stub ? "\nClick to go to where it is made"
                                                                  : "");
}

void Canvas::hover(std::optional<uint32_t> link) {
  if (highlights().hoveredLink != link) editHighlights().hoveredLink = link;
}

void Canvas::leaveEvent(QEvent* /*event*/) { hover({}); }

void Canvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton || event->button() == Qt::ForwardButton) {
    go(event->button() == Qt::ForwardButton);
  } else if (event->button() == Qt::LeftButton && event->modifiers().testFlag(Qt::ShiftModifier) &&
             !scene().boxAt(toScene(event->position()))) {
    bandStart_ = event->pos();
    band_->setGeometry({bandStart_, QSize()});
    band_->show();
  } else {
    GraphView::mousePressEvent(event);
  }
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
  const QPointF point = toScene(event->position());
  const bool isBesideBoxes = event->button() == Qt::LeftButton && !scene().boxAt(point);
  if (const auto link = isBesideBoxes ? scene().linkAt(point, linkReach / zoom()) : std::nullopt) {
    followLink(*link, point);
  } else if (const auto frame = isBesideBoxes ? scene().titleAt(point) : std::nullopt) {
    setOpen(scene().picture().frames[*frame].module, false);
  } else {
    GraphView::mouseDoubleClickEvent(event);
  }
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  if (band_->isVisible()) band_->setGeometry(QRect(bandStart_, event->pos()).normalized());
  GraphView::mouseMoveEvent(event);
  if (event->buttons() != Qt::NoButton) return;
  const QPointF point = toScene(event->position());
  const auto box = scene().boxAt(point);
  hover(box || zoom() < 0.2 ? std::nullopt : scene().linkAt(point, linkReach / zoom()));
  const bool leads = box ? scene().box(*box).kind == Box::Kind::Stub || isOnChip(scene(), *box, point)
                         : highlights().hoveredLink.has_value();
  setCursor(leads ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
  GraphView::mouseReleaseEvent(event);
  if (!band_->isVisible()) return;
  band_->hide();
  const QRectF area = QRectF(toScene(bandStart_), toScene(event->position())).normalized();
  std::vector<NodeId> nodes;
  for (const uint32_t index : scene().boxesNear(area)) {
    if (scene().box(index).kind == Box::Kind::Node && area.intersects(scene().rectOf(index)))
      nodes.push_back(scene().box(index).node);
  }
  selection_.pickNodes(std::move(nodes));
}

void Canvas::keyPressEvent(QKeyEvent* event) {
  const auto current = pickedBox();
  const auto direction = directionOf(event->key());
  if (current && direction) {
    const auto next = scene().neighbourOf(*current, *direction);
    if (!next) return;
    const QRectF rect = scene().rectOf(*next);
    const Box box = scene().box(*next);
    if (!visibleArea().contains(rect.adjusted(-20, -40, 20, 40))) jumpTo(rect, rect.center());
    std::vector<NodeId> nodes = selection_.nodes();
    if (!event->modifiers().testFlag(Qt::ShiftModifier) || box.kind != Box::Kind::Node) {
      pick(box);
      return;
    }
    std::erase(nodes, box.node);
    nodes.push_back(box.node);
    selection_.pickNodes(std::move(nodes));
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    const auto subject = current ? current : scene().boxNearest(centre());
    if (current) open(Box(scene().box(*current)));
    if (!current && subject) pick(Box(scene().box(*subject)));
  } else if (event->matches(QKeySequence::Copy)) {
    Q_EMIT copyWanted();
  } else if (event->key() == Qt::Key_Escape) {
    selection_.pickNode({});
    selection_.pickRule({});
  } else {
    if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End) notePlace();
    GraphView::keyPressEvent(event);
  }
}

void Canvas::contextMenuEvent(QContextMenuEvent* event) {
  const auto index = event->reason() == QContextMenuEvent::Mouse ? scene().boxAt(toScene(event->pos())) : std::nullopt;
  if (index && scene().box(*index).standsForNodes() && !contains(selection_.nodes(), scene().box(*index).node))
    pick(Box(scene().box(*index)));
  if (const auto frame =
          event->reason() == QContextMenuEvent::Mouse ? scene().titleAt(toScene(event->pos())) : std::nullopt)
    selection_.pickModule(scene().picture().frames[*frame].module);
  Q_EMIT menuWanted(event->globalPos());
}

}  // namespace graft::ui
