#include "ui/canvas/canvas.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QToolTip>
#include <cmath>

#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace graft::ui {
namespace {

constexpr double margin = 40;
constexpr double readableZoom = 0.7;
constexpr double largestZoom = 4;

}  // namespace

Canvas::Canvas(Document& document, Selection& selection) : document_(document), selection_(selection) {
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(240, 160);
  glide_.setStartValue(1.0);
  glide_.setEndValue(0.0);
  glide_.setDuration(260);
  glide_.setEasingCurve(QEasingCurve::OutCubic);
  connect(&glide_, &QVariantAnimation::valueChanged, this, [this](const QVariant& remaining) {
    highlights_.remaining = remaining.toDouble();
    update();
  });
  connect(&document, &Document::viewChanged, this, &Canvas::takeView);
  connect(&selection, &Selection::changed, this, &Canvas::takeSelection);
  connect(&selection, &Selection::revealWanted, this, &Canvas::reveal);
  connect(&selection, &Selection::nodeChanged, this, [this] {
    highlights_.node = selection_.node();
    update();
  });
}

void Canvas::takeView() {
  const Scene old = std::exchange(scene_, Scene(document_.view()));
  const bool sameModel = std::exchange(opening_, document_.status().opening) == document_.status().opening;
  glide_.stop();
  highlights_.remaining = 0;
  if (sameModel && old.graph() == scene_.graph()) {
    keepPlace(old);
  } else {
    showStart();
  }
  // With a new snapshot, the selection is about to follow, and says so itself.
  if (snapshot_ == document_.snapshot()) takeSelection();
  if (const auto nodes = std::exchange(awaited_, {}); !scene_.rectAround(nodes).isNull()) reveal(nodes);
}

/// The box nearest to where the user looks stays where it is on the screen, and the others glide around it.
void Canvas::keepPlace(const Scene& old) {
  const QRectF area = visibleArea();
  const bool lookingAtSite = highlights_.picked && highlights_.picked->rect.intersects(area);
  const QPointF focus =
      lookingAtSite ? QPointF(highlights_.picked->rect.center().x(), highlights_.picked->rect.top() - margin) : centre_;
  std::unordered_map<uint32_t, QPointF> travelled;
  QPointF shift;
  double nearest = INFINITY;
  constexpr double reach = 4000;
  for (const uint32_t before : old.boxesNear(area.adjusted(0, -reach, 0, reach))) {
    const auto after = scene_.boxMaking(old.box(before).value);
    if (!after || old.boxMaking(old.box(before).value) != before) continue;
    const QPointF way = travelled[*after] = scene_.rectOf(*after).center() - old.rectOf(before).center();
    if (const double distance = QLineF(focus, old.rectOf(before).center()).length(); distance < nearest) {
      nearest = distance;
      shift = way;
    }
  }
  for (auto& [box, way] : travelled) way -= shift;
  centreOn(centre_ + shift);
  const auto stays = [](const auto& entry) { return entry.second.manhattanLength() < 1; };
  if (old.drawing().centres.size() == scene_.drawing().centres.size() && std::ranges::all_of(travelled, stays)) return;
  highlights_.travelled = std::move(travelled);
  highlights_.remaining = 1;
  glide_.start();
}

void Canvas::showStart() {
  const QRectF whole = scene_.bounds().adjusted(-margin, -margin, margin, margin);
  zoom_ = std::clamp(width() / whole.width(), 0.85, 1.0);
  const double half = height() / zoom_ / 2;
  QRectF top;
  for (const uint32_t box : scene_.boxesNear({whole.topLeft(), QSizeF(1, 0)}))
    top = top.isNull() ? scene_.rectOf(box) : top;
  const double x = whole.width() * zoom_ <= width() ? whole.center().x() : top.center().x();
  centreOn({x, whole.height() <= 2 * half ? whole.center().y() : whole.top() + half});
}

void Canvas::takeSelection() {
  snapshot_ = document_.snapshot();
  if (!snapshot_ || scene_.isEmpty()) return;
  const Findings* findings = selection_.findings();
  highlights_.regions = scene_.regionsFor(*snapshot_, findings);
  pickedSite_ = selection_.site() ? std::optional(*selection_.site()) : std::nullopt;
  highlights_.picked = pickedSite_ && findings ? scene_.regionFor(*findings->rule, *pickedSite_) : std::nullopt;
  update();
  Q_EMIT moved();
}

void Canvas::reveal(const std::vector<NodeId>& nodes) {
  if (nodes.empty() || !document_.snapshot()) return;
  const QRectF wanted = scene_.rectAround(nodes);
  if (wanted.isNull()) {
    const std::vector<GraphId>& graphs = document_.snapshot()->graphOfNode;
    if (nodes.back().index >= graphs.size() || graphs[nodes.back().index] == scene_.graph()) return;
    awaited_ = nodes;
    document_.show(graphs[nodes.back().index]);
    return;
  }
  const double fitting = std::min(width() / (wanted.width() + 4 * margin), height() / (wanted.height() + 3 * margin));
  if (zoom_ < readableZoom || zoom_ > fitting) zoom_ = std::clamp(fitting, 0.35, 1.0);
  const bool tooTall = wanted.height() * zoom_ > height();
  centreOn(tooTall ? scene_.rectAround({nodes.back()}).center() : wanted.center());
}

void Canvas::centreOn(QPointF point) {
  const QRectF& bounds = scene_.bounds();
  centre_ = {std::clamp(point.x(), bounds.left(), bounds.right()),
             std::clamp(point.y(), bounds.top(), bounds.bottom())};
  update();
  Q_EMIT moved();
}

void Canvas::zoomAround(double factor, QPointF point) {
  const QRectF whole = scene_.bounds().adjusted(-margin, -margin, margin, margin);
  const double smallest = std::min({0.5, height() / whole.height(), width() / whole.width()});
  const QPointF fixed = toScene(point);
  zoom_ = std::clamp(zoom_ * factor, smallest, largestZoom);
  centreOn(centre_ + fixed - toScene(point));
}

void Canvas::fit() {
  const QRectF whole = scene_.bounds().adjusted(-margin, -margin, margin, margin);
  zoom_ = std::min({1.0, height() / whole.height(), width() / whole.width()});
  centreOn(whole.center());
}

bool Canvas::findNext(const QString& text) {
  const size_t count = scene_.isEmpty() ? 0 : scene_.drawing().centres.size();
  const auto current = scene_.boxOf(selection_.node());
  for (size_t step = 0; step < count; ++step) {
    const Box& box = scene_.box(((current ? *current + 1 : 0) + step) % count);
    if (box.kind != Box::Kind::Node ||
        !QString::fromStdString(box.title + "\n" + box.names).contains(text, Qt::CaseInsensitive))
      continue;
    selection_.pickNode(box.node);
    reveal({box.node});
    return true;
  }
  return false;
}

bool Canvas::event(QEvent* event) {
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) zoomAround(1 + gesture->value(), gesture->position());
    return true;
  }
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text;
  if (const auto index = scene_.boxAt(toScene(help->pos()))) {
    const Box& box = scene_.box(*index);
    text = qt(box.kind == Box::Kind::Node ? box.names : box.title).trimmed();
    if (box.inner || box.kind == Box::Kind::Stub)
      text += box.inner ? "\nDouble-click to enter" : "\nClick to go to where it is made";
  }
  QToolTip::showText(help->globalPos(), text.isEmpty() ? text : tooltip(text), this);
  return true;
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  if (scene_.isEmpty()) {
    painter.setPen(theme().faint);
    painter.drawText(rect(), Qt::AlignCenter, document_.isIdle() ? "Open a model, or drop one here." : "Opening…");
    return;
  }
  painter.translate(toWidget({0, 0}));
  painter.scale(zoom_, zoom_);
  paintScene(painter, scene_, highlights_, visibleArea(), zoom_);
}

void Canvas::resizeEvent(QResizeEvent* event) {
  // The top of the view stays, as in a document.
  if (event->oldSize().isValid()) centreOn(centre_ + QPointF(0, (height() - event->oldSize().height()) / zoom_ / 2));
}

void Canvas::wheelEvent(QWheelEvent* event) {
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    zoomAround(std::pow(1.0018, event->angleDelta().y()), event->position());
    return;
  }
  QPointF way = event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta();
  if (event->modifiers().testFlag(Qt::ShiftModifier)) way = way.transposed();
  centreOn(centre_ - way / zoom_);
}

void Canvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::RightButton) pressedAt_ = event->position();
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  if (!pressedAt_) return;
  const QPointF way = event->position() - *pressedAt_;
  if (!dragging_ && way.manhattanLength() < QApplication::startDragDistance()) return;
  dragging_ = true;
  pressedAt_ = event->position();
  setCursor(Qt::ClosedHandCursor);
  centreOn(centre_ - way / zoom_);
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  const bool wasDrag = std::exchange(dragging_, false);
  if (std::exchange(pressedAt_, std::nullopt) && !wasDrag && event->button() == Qt::LeftButton)
    click(toScene(event->position()));
}

void Canvas::click(QPointF point) {
  if (const auto index = scene_.boxAt(point)) {
    const Box box = scene_.box(*index);
    selection_.pickNode(box.node);
    if (box.kind == Box::Kind::Node || box.kind == Box::Kind::Output) return;
    if (box.node) {
      reveal({box.node});
    } else if (const auto source = scene_.boxMaking(box.value); source && source != index) {
      centreOn(scene_.rectOf(*source).center());
    }
    return;
  }
  selection_.pickNode({});
  const auto region = std::ranges::find_if(
      highlights_.regions, [&](const Region& item) { return item.rect.adjusted(0, -11, 0, 0).contains(point); });
  if (region != highlights_.regions.end()) selection_.pickSite(std::string(region->rule), *region->site);
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
  const auto index = scene_.boxAt(toScene(event->position()));
  if (index && scene_.box(*index).inner) document_.show(scene_.box(*index).inner);
}

void Canvas::walk(bool downwards) {
  const auto current = scene_.boxOf(selection_.node());
  if (!current) {
    centreOn(centre_ + QPointF(0, (downwards ? 80 : -80) / zoom_));
    return;
  }
  for (const Link& link : scene_.drawing().picture.links) {
    const NodeId next = scene_.box(downwards ? link.to : link.from).node;
    if ((downwards ? link.from : link.to) != *current || !next || next == selection_.node()) continue;
    selection_.pickNode(next);
    if (!visibleArea().contains(scene_.rectAround({next}))) reveal({next});
    return;
  }
}

void Canvas::keyPressEvent(QKeyEvent* event) {
  const double page = height() * 0.9 / zoom_;
  switch (event->key()) {
    case Qt::Key_Up: walk(false); break;
    case Qt::Key_Down: walk(true); break;
    case Qt::Key_Left: centreOn(centre_ - QPointF(80 / zoom_, 0)); break;
    case Qt::Key_Right: centreOn(centre_ + QPointF(80 / zoom_, 0)); break;
    case Qt::Key_PageUp: centreOn(centre_ - QPointF(0, page)); break;
    case Qt::Key_PageDown: centreOn(centre_ + QPointF(0, page)); break;
    case Qt::Key_Home: showStart(); break;
    case Qt::Key_End: centreOn({centre_.x(), scene_.bounds().bottom() - page / 2}); break;
    case Qt::Key_Escape:
      selection_.pickNode({});
      selection_.pickRule({});
      break;
    default: QWidget::keyPressEvent(event);
  }
}

void Canvas::contextMenuEvent(QContextMenuEvent* event) {
  const auto index = scene_.boxAt(toScene(event->pos()));
  if (!index || scene_.box(*index).kind != Box::Kind::Node) return;
  const Box& box = scene_.box(*index);
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction("Why not here?", this, [this, node = box.node] { Q_EMIT selection_.whyNotWanted(node); });
  if (box.inner) menu->addAction("Enter", this, [this, inner = box.inner] { document_.show(inner); });
  selection_.pickNode(box.node);
  menu->popup(event->globalPos());
}

}  // namespace graft::ui
