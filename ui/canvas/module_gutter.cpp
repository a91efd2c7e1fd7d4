#include "ui/canvas/module_gutter.h"

#include <QMouseEvent>
#include <QToolTip>

#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

constexpr int lanes = 3;
constexpr int laneWidth = 17;
constexpr int inset = 6;

}  // namespace

ModuleGutter::ModuleGutter(Canvas& canvas, Selection& selection) : canvas_(canvas), selection_(selection) {
  setFixedWidth(inset + lanes * laneWidth);
  hide();
  connect(&canvas, &Canvas::moved, this, qOverload<>(&QWidget::update));
  connect(&canvas, &Canvas::placeChanged, this, [this] {
    setVisible(
        std::ranges::any_of(canvas_.scene().picture().modules, [](const Module& item) { return item.nodes > 1; }));
  });
}

std::vector<ModuleGutter::Bracket> ModuleGutter::brackets() const {
  constexpr double shortest = 56;
  const Scene& scene = canvas_.scene();
  const std::vector<Module>& modules = scene.picture().modules;
  const QRectF area = canvas_.visibleArea();
  std::vector<Bracket> result;
  // The lane of each module's children.
  std::vector<int> laneBelow(modules.size(), lanes);
  for (uint32_t i = 0; i < modules.size(); ++i) {
    const int lane = modules[i].parent ? laneBelow[modules[i].parent.index] : 0;
    const Rect extent = scene.rectOf(ModuleId{i});
    if (lane >= lanes || modules[i].nodes < 2 || extent.bottom < area.top() || extent.top > area.bottom() ||
        canvas_.framing().closed.contains({i}))
      continue;
    // One that wraps most of the model tells nothing of where one is.
    const bool isWrapper = extent.height() > 0.7 * scene.bounds().height();
    laneBelow[i] = isWrapper ? lane : lane + 1;
    const QRectF rect(inset + lane * laneWidth, canvas_.toWidget({0, extent.top}).y(), laneWidth,
                      extent.height() * canvas_.zoom());
    if (isWrapper || rect.height() < shortest) continue;
    // Branches that run side by side share their heights, and one lane has room for one of them.
    const bool isTaken = std::ranges::any_of(result, [&](const Bracket& other) {
      return other.rect.intersects(rect.adjusted(1, 0, -1, 0)) && other.module != modules[i].parent;
    });
    if (isTaken) laneBelow[i] = lanes;
    if (!isTaken) result.push_back({{i}, rect});
  }
  return result;
}

void ModuleGutter::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setFont(textFont(11));
  for (const auto& [module, whole] : brackets()) {
    const QRectF rect = whole.intersected(QRectF(0, -8, width(), height() + 16));
    const bool isPicked = selection_.module() == module;
    painter.setPen(QPen(isPicked ? theme().accent : theme().border, 1));
    const double x = rect.right() - 3;
    painter.drawPolyline(QPolygonF({{x + 3, rect.top()}, {x, rect.top()}, {x, rect.bottom()}, {x + 3, rect.bottom()}}));
    const QRectF seen = rect.intersected(QRectF(this->rect())).adjusted(0, 4, 0, -4);
    if (seen.height() < 30) continue;
    painter.save();
    painter.translate(seen.left(), seen.bottom());
    painter.rotate(-90);
    painter.setPen(isPicked ? theme().accent : theme().faint);
    const QString name = qt(canvas_.scene().picture().modules[module.index].name);
    painter.drawText(QRectF(0, -1, seen.height(), laneWidth - 3), Qt::AlignRight | Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(name, Qt::ElideMiddle, static_cast<int>(seen.height())));
    painter.restore();
  }
}

ModuleId ModuleGutter::moduleAt(QPointF point) const {
  for (const Bracket& bracket : brackets()) {
    if (bracket.rect.contains(point)) return bracket.module;
  }
  return {};
}

bool ModuleGutter::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const ModuleId module = moduleAt(help->pos());
  const QString path = qt(graft::pathOf(canvas_.scene().picture().modules, module));
  QToolTip::showText(help->globalPos(), module ? tooltip(path + "\nDouble-click to collapse") : QString(), this);
  return true;
}

void ModuleGutter::mousePressEvent(QMouseEvent* event) { selection_.pickModule(moduleAt(event->position())); }

void ModuleGutter::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const ModuleId module = moduleAt(event->position())) canvas_.setClosed(module, true);
}

}  // namespace graft::ui
