#include "ui/widgets/graph_view.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>
#include <cmath>

#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

constexpr double margin = 32;
constexpr double readableZoom = 0.7;
constexpr double largestZoom = 4;

}  // namespace

GraphView::GraphView() {
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(120, 80);
}

void GraphView::setDrawing(std::shared_ptr<const Drawing> drawing) {
  setScene(drawing ? std::make_shared<const Scene>(std::move(drawing)) : nullptr);
  showAsMuchAsReads();
}

void GraphView::setScene(std::shared_ptr<const Scene> scene) {
  scene_ = scene ? std::move(scene) : std::make_shared<const Scene>();
  setMarks(std::exchange(highlights_, {}).marks);
}

void GraphView::setMarks(Marks marks) { editHighlights().setMarks(*scene_, std::move(marks)); }

void GraphView::setHint(const QString& hint) {
  hint_ = hint;
  if (scene_->isEmpty()) update();
}

Overlay& GraphView::editHighlights() {
  update();
  return highlights_;
}

QRectF GraphView::paddedBounds() const { return qt(scene_->drawing().bounds.grown(drawingMargin, drawingMargin)); }

double GraphView::fittingZoom() const {
  return std::min(height() / paddedBounds().height(), width() / paddedBounds().width());
}

void GraphView::showAsMuchAsReads() {
  if (fittingZoom() >= fittingZooms_.first) {
    fit();
  } else {
    showStart();
  }
  fitsItself_ = true;
}

double GraphView::middleFor(const QRectF& area, double zoom) const {
  const double half = width() / zoom / 2;
  return area.width() > 2 * half ? 0 : std::min(std::max(0.0, area.right() - half), area.left() + half);
}

void GraphView::showStart() {
  if (scene_->isEmpty()) return;
  const QRectF whole = paddedBounds();
  // Only the first screenful has to fit in width.
  QRectF top;
  for (const uint32_t box : scene_->boxesNear({whole.topLeft(), QSizeF(1, height())})) {
    if (scene_->rectOf(box).top() - whole.top() < height() / legibleZoom) top |= scene_->rectOf(box);
  }
  top.adjust(-drawingMargin, 0, drawingMargin, 0);
  const double zoom = std::clamp<double>(width() / top.width(), legibleZoom, 1);
  const double half = height() / zoom / 2;
  lookAt({middleFor(top, zoom), whole.height() <= 2 * half ? whole.center().y() : whole.top() + half}, zoom);
}

void GraphView::showNodes(const std::vector<NodeId>& nodes) {
  const Rect wanted = scene_->rectAround(nodes);
  if (wanted.isEmpty()) return;
  const Rect last = scene_->rectAround({nodes.back()});
  showArea(qt(wanted), qt(last.isEmpty() ? wanted : last).center());
}

void GraphView::showArea(const QRectF& area, QPointF preferred) {
  const double fitting = std::min(width() / (area.width() + 5 * margin), height() / (area.height() + 3 * margin));
  const double zoom = zoom_ < readableZoom || zoom_ > fitting ? std::clamp(fitting, 0.5, 1.0) : zoom_;
  lookAt(area.height() * zoom > height() ? preferred : area.center(), zoom);
}

void GraphView::lookAt(QPointF centre, double zoom) {
  zoom_ = zoom;
  centreOn(centre);
}

void GraphView::centreOn(QPointF point) {
  const QRectF bounds = scene_->bounds();
  centre_ = {std::clamp(point.x(), bounds.left(), bounds.right()),
             std::clamp(point.y(), bounds.top(), bounds.bottom())};
  fitsItself_ = false;
  update();
  Q_EMIT moved();
}

void GraphView::zoomAround(double factor, QPointF point) {
  const QPointF fixed = toScene(point);
  zoom_ = std::clamp(zoom_ * factor, std::min(0.5, fittingZoom()), largestZoom);
  centreOn(centre_ + fixed - toScene(point));
}

void GraphView::fit() {
  const double zoom = std::min(fittingZooms_.second, fittingZoom());
  lookAt({middleFor(paddedBounds().adjusted(1, 0, -1, 0), zoom), paddedBounds().center().y()}, zoom);
}

QString GraphView::tipAt(QPointF point) const {
  const auto index = scene_->boxAt(point);
  return index ? qt(scene_->box(*index).face->names).trimmed() : QString();
}

bool GraphView::event(QEvent* event) {
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) zoomAround(1 + gesture->value(), gesture->position());
    return true;
  }
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QString text = tipAt(toScene(help->pos()));
  QToolTip::showText(help->globalPos(), text.isEmpty() ? text : tooltip(text), this);
  return true;
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  if (scene_->isEmpty()) {
    painter.setPen(theme().faint);
    painter.drawText(rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, hint_);
    return;
  }
  painter.translate(toWidget({0, 0}));
  painter.scale(zoom_, zoom_);
  paintScene(painter, *scene_, highlights_, visibleArea(), zoom_);
}

void GraphView::resizeEvent(QResizeEvent* event) {
  if (fitsItself_) {
    showAsMuchAsReads();
  } else if (event->oldSize().isValid()) {
    // The top of the view stays, as in a document.
    centreOn(centre_ + QPointF(0, (height() - event->oldSize().height()) / zoom_ / 2));
  }
}

void GraphView::wheelEvent(QWheelEvent* event) {
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    zoomAround(std::pow(1.0018, event->angleDelta().y()), event->position());
    return;
  }
  QPointF way = event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta();
  if (event->modifiers().testFlag(Qt::ShiftModifier)) way = way.transposed();
  centreOn(centre_ - way / zoom_);
}

void GraphView::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) pressedAt_ = event->position();
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
  if (!pressedAt_) return;
  const QPointF way = event->position() - *pressedAt_;
  if (!dragging_ && way.manhattanLength() < QApplication::startDragDistance()) return;
  dragging_ = true;
  pressedAt_ = event->position();
  setCursor(Qt::ClosedHandCursor);
  centreOn(centre_ - way / zoom_);
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  const bool wasDrag = std::exchange(dragging_, false);
  if (std::exchange(pressedAt_, std::nullopt) && !wasDrag && event->button() == Qt::LeftButton)
    click(toScene(event->position()), event->modifiers());
}

void GraphView::click(QPointF point, Qt::KeyboardModifiers /*modifiers*/) {
  if (const auto index = scene_->boxAt(point)) Q_EMIT boxClicked(Box(scene_->box(*index)));
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
  const auto index = scene_->boxAt(toScene(event->position()));
  if (index && event->button() == Qt::LeftButton) Q_EMIT boxDoubleClicked(Box(scene_->box(*index)));
}

void GraphView::keyPressEvent(QKeyEvent* event) {
  const double step = 80 / zoom_;
  const double page = height() * 0.9 / zoom_;
  switch (event->key()) {
    case Qt::Key_Up: centreOn(centre_ - QPointF(0, step)); break;
    case Qt::Key_Down: centreOn(centre_ + QPointF(0, step)); break;
    case Qt::Key_Left: centreOn(centre_ - QPointF(step, 0)); break;
    case Qt::Key_Right: centreOn(centre_ + QPointF(step, 0)); break;
    case Qt::Key_PageUp: centreOn(centre_ - QPointF(0, page)); break;
    case Qt::Key_PageDown: centreOn(centre_ + QPointF(0, page)); break;
    case Qt::Key_Home: showStart(); break;
    case Qt::Key_End: {
      const QRectF bounds = scene_->bounds();
      const auto last = scene_->boxNearest({centre_.x(), bounds.bottom()});
      centreOn({last ? scene_->rectOf(*last).center().x() : centre_.x(), bounds.bottom() - page / 2});
      break;
    }
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace graft::ui
