#include "ui/canvas/graph_pane.h"

#include <QMouseEvent>

#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace graft::ui {
namespace {

/// The graph from top to bottom, with a mark for each site: a long one for a match, a short one for a near miss.
class OverviewStrip : public QWidget {
 public:
  explicit OverviewStrip(Canvas& canvas) : canvas_(canvas) {
    setFixedWidth(40);
    setCursor(Qt::PointingHandCursor);
    setToolTip("The whole graph and its sites. Click or drag to go there.");
    connect(&canvas, &Canvas::moved, this, qOverload<>(&QWidget::update));
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const Theme& t = theme();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(t.border);
    painter.setBrush(t.panel);
    painter.drawRoundedRect(QRectF(rect()).adjusted(2.5, 0.5, -6.5, -8.5), 6, 6);
    if (canvas_.scene().isEmpty()) return;
    const double middle = 18;
    painter.fillRect(QRectF(middle - 1, track().top(), 2, track().height()), t.border);
    std::vector<bool> taken(2 * static_cast<size_t>(height() + 1));
    for (const Region& region : canvas_.highlights().regions) {
      const double y = toStrip(region.rect.center().y());
      const size_t cell = 2 * static_cast<size_t>(y) + (region.matches() ? 0 : 1);
      if (taken[cell]) continue;
      taken[cell] = true;
      const double half = region.matches() ? 10 : 6;
      painter.fillRect(QRectF(middle - half, y - 1.5, 2 * half, 3), region.matches() ? t.good : t.near);
    }
    const QRectF area = canvas_.visibleArea();
    painter.setPen(QPen(t.accent, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(
        QRectF(QPointF(middle - 13, toStrip(area.top()) - 3), QPointF(middle + 13, toStrip(area.bottom()) + 3)), 3, 3);
  }

  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

  void mouseMoveEvent(QMouseEvent* event) override {
    const Scene& scene = canvas_.scene();
    const double share = std::clamp((event->position().y() - track().top()) / track().height(), 0.0, 1.0);
    const double y = scene.bounds().top() + share * scene.bounds().height();
    QRectF there;
    for (const uint32_t box : scene.boxesNear({0, y, 1, 1})) there |= scene.rectOf(box);
    canvas_.centreOn({there.isNull() ? canvas_.visibleArea().center().x() : there.center().x(), y});
  }

 private:
  QRectF track() const { return QRectF(rect()).adjusted(0, 10, 0, -18); }

  double toStrip(double y) const {
    const QRectF& bounds = canvas_.scene().bounds();
    return track().top() + std::clamp((y - bounds.top()) / std::max(bounds.height(), 1.0), 0.0, 1.0) * track().height();
  }

  Canvas& canvas_;
};

}  // namespace

GraphPane::GraphPane(Document& document, Selection& selection)
    : document_(document), canvas_(new Canvas(document, selection)), trail_(new QHBoxLayout) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setSpacing(0);
  trail_->setContentsMargins(14, 8, 8, 6);
  trail_->setSpacing(6);
  grid->addLayout(trail_, 0, 0, 1, 2);
  grid->addWidget(canvas_, 1, 0);
  grid->addWidget(new OverviewStrip(*canvas_), 1, 1);
  grid->setRowStretch(1, 1);
  trail_->addWidget(new ElidedLabel("main", Tone::Faint));
  connect(&document, &Document::viewChanged, this, &GraphPane::showTrail);
}

void GraphPane::paintEvent(QPaintEvent* /*event*/) { QPainter(this).fillRect(rect(), theme().canvas); }

void GraphPane::showTrail() {
  while (const std::unique_ptr<QLayoutItem> item{trail_->takeAt(0)}) {
    if (QWidget* old = item->widget()) {
      old->hide();
      old->deleteLater();
    }
  }
  const std::vector<Crumb>& crumbs = document_.view()->trail;
  for (const Crumb& crumb : crumbs) {
    auto* label = new ElidedLabel(qt(crumb.name), Tone::Faint);
    trail_->addWidget(label);
    if (&crumb == &crumbs.back()) break;
    label->onClick([this, graph = crumb.graph] { document_.show(graph); });
    trail_->addWidget(new ElidedLabel("›", Tone::Faint));
  }
  trail_->addStretch();
}

}  // namespace graft::ui
