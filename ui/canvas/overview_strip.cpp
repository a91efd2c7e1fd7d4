#include "ui/canvas/overview_strip.h"

#include <QMouseEvent>

#include "ui/style/theme.h"
#include "ui/widgets/tallies.h"

namespace graft::ui {

OverviewStrip::OverviewStrip(GraphView& view, Document& document, Selection& selection)
    : view_(view), document_(document), selection_(selection) {
  setFixedWidth(28);
  setCursor(Qt::PointingHandCursor);
  setToolTip("The whole graph and its sites. Click or drag to go there.");
  connect(&view, &GraphView::moved, this, qOverload<>(&QWidget::update));
  connect(&document, &Document::viewChanged, this, [this] { bands_.clear(); });
  connect(&selection, &Selection::changed, this, [this] { bands_.clear(); });
}

double OverviewStrip::toStrip(double y) const {
  const QRectF bounds = view_.scene().bounds();
  return track().top() + std::clamp((y - bounds.top()) / std::max(bounds.height(), 1.0), 0.0, 1.0) * track().height();
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/) {
  const Theme& t = theme();
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(t.border);
  painter.setBrush(t.panel);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -4.5, -8.5), 6, 6);
  const Scene& scene = view_.scene();
  if (scene.isEmpty()) return;
  constexpr int middle = 12;
  painter.fillRect(QRectF(middle - 1, track().top(), 2, track().height()), t.border);

  // A mark takes a band, so that thousands of sites still read as marks and not as one bar.
  constexpr int bandHeight = 4;
  const auto count = static_cast<size_t>(std::max(track().height() / bandHeight, 1.0));
  const Snapshot* snapshot = document_.snapshot().get();
  if (bands_.size() != count && snapshot && snapshot->opening == document_.view()->opening)
    bands_ = talliesOfBands(scene, *snapshot, selection_.findings(), count);
  for (size_t i = 0; i < bands_.size(); ++i) {
    const int y = static_cast<int>(track().top()) + static_cast<int>(i) * bandHeight;
    if (bands_[i].matches > 0) painter.fillRect(middle - 7, y, 14, 2, t.good);
    if (bands_[i].nearMisses > 0) painter.fillRect(middle - 4, y, 8, 3, t.near);
  }
  const QRectF area = view_.visibleArea();
  painter.setPen(QPen(t.accent, 1.5));
  painter.setBrush(Qt::NoBrush);
  painter.drawRoundedRect(
      QRectF(QPointF(middle - 10, toStrip(area.top()) - 3), QPointF(middle + 10, toStrip(area.bottom()) + 3)), 3, 3);
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
  const Scene& scene = view_.scene();
  const double share = std::clamp((event->position().y() - track().top()) / track().height(), 0.0, 1.0);
  const double y = scene.bounds().top() + share * scene.bounds().height();
  QRectF there;
  for (const uint32_t box : scene.boxesNear({0, y, 1, 1})) there |= scene.rectOf(box);
  const QRectF area = view_.visibleArea();
  const bool isInSight = there.isNull() || (there.left() >= area.left() && there.right() <= area.right());
  view_.centreOn({isInSight ? area.center().x() : there.center().x(), y});
}

void OverviewStrip::wheelEvent(QWheelEvent* event) {
  view_.centreOn(view_.centre() - QPointF(0, event->angleDelta().y() / 120.0 * view_.visibleArea().height()));
}

}  // namespace graft::ui
