#include "ui/shell/docks.h"

#include <QLayout>
#include <QTabBar>
#include <QTimer>
#include <array>

namespace graft::ui {
namespace {

constexpr int layoutVersion = 1;

Qt::DockWidgetArea areaOf(Side side) {
  return std::array{Qt::LeftDockWidgetArea, Qt::RightDockWidgetArea,
                    Qt::BottomDockWidgetArea}[static_cast<size_t>(side)];
}

}  // namespace

Docks::Docks(QMainWindow& window) : window_(window) {
  window.setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks | QMainWindow::GroupedDragging);
  window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  window.setDocumentMode(true);
}

QDockWidget* Docks::add(QWidget* panel, const QString& title, Side side) {
  auto* dock = new QDockWidget(title, &window_);
  dock->setObjectName("dock " + title);
  dock->setWidget(panel);
  if (side != Side::Bottom) panel->setMinimumWidth(std::max(panel->minimumWidth(), side == Side::Left ? 240 : 300));
  docks_.emplace_back(dock, side);
  window_.addDockWidget(areaOf(side), dock);
  const auto changed = [this] { QTimer::singleShot(0, this, &Docks::updateTitleBars); };
  connect(dock, &QDockWidget::dockLocationChanged, this, changed);
  connect(dock, &QDockWidget::topLevelChanged, this, changed);
  connect(dock->toggleViewAction(), &QAction::toggled, this, changed);
  if (side != Side::Bottom) return dock;
  if (panel->layout()) panel->layout()->setSizeConstraint(QLayout::SetNoConstraint);
  panel->setMinimumSize(200, 1);
  connect(dock, &QDockWidget::visibilityChanged, this, [this, dock](bool isInFront) {
    if (!isInFront) return;
    front_ = dock;
    QTimer::singleShot(0, this, &Docks::fitBottom);
  });
  return dock;
}

QDockWidget* Docks::dockOf(const QWidget* panel) {
  QWidget* ancestor = panel->parentWidget();
  while (ancestor && !qobject_cast<QDockWidget*>(ancestor)) ancestor = ancestor->parentWidget();
  return qobject_cast<QDockWidget*>(ancestor);
}

void Docks::setHeight(const QWidget* panel, int height) {
  if (const auto known = heights_.find(panel); known != heights_.end() && known->second == height) return;
  heights_[panel] = height;
  if (fitted_ && fitted_->widget() == panel) fitted_ = nullptr;
  fitBottom();
}

void Docks::fitBottom() {
  constexpr int tallest = 400;
  constexpr int tabHeight = 35;
  if (!front_ || front_ == fitted_ || front_->isFloating() ||
      window_.dockWidgetArea(front_) != Qt::BottomDockWidgetArea)
    return;
  const int roomy = std::min(window_.height() * 2 / 5, tallest);
  if (fitted_ && !heights_.contains(fitted_->widget())) tall_ = front_->widget()->height();
  fitted_ = front_;
  const auto own = heights_.find(front_->widget());
  const int height = own != heights_.end() ? own->second : tall_ > roomy / 2 ? tall_ : roomy - tabHeight;
  window_.resizeDocks({front_}, {height + tabHeight}, Qt::Vertical);
}

void Docks::reset() {
  std::array<QDockWidget*, 3> first{};
  for (const auto& [dock, side] : docks_) {
    QDockWidget*& leader = first[static_cast<size_t>(side)];
    dock->setFloating(false);
    window_.addDockWidget(areaOf(side), dock);
    if (leader) window_.tabifyDockWidget(leader, dock);
    if (!leader) leader = dock;
    dock->setVisible(!dock->widget()->property("startsClosed").toBool());
  }
  updateTitleBars();
  for (QDockWidget* leader : first) leader->raise();
  const int width = window_.width();
  window_.resizeDocks({first[0], first[1]}, {324, std::clamp(width * 21 / 100, 332, 440)}, Qt::Horizontal);
  front_ = first[2];
  tall_ = 0;
  fitted_ = nullptr;
  fitBottom();
}

void Docks::hideSides() {
  for (const auto& [dock, side] : docks_) {
    const Qt::DockWidgetArea area = window_.dockWidgetArea(dock);
    if (!dock->isFloating() && (area == Qt::LeftDockWidgetArea || area == Qt::RightDockWidgetArea)) dock->hide();
  }
}

QByteArray Docks::save() const { return window_.saveState(layoutVersion); }

bool Docks::restore(const QByteArray& state) {
  const bool restored = window_.restoreState(state, layoutVersion);
  updateTitleBars();
  fitted_ = nullptr;
  QTimer::singleShot(0, this, &Docks::fitBottom);
  return restored;
}

void Docks::updateTitleBars() {
  for (const auto& [dock, side] : docks_) {
    const bool hasTab =
        !dock->isFloating() &&
        std::ranges::any_of(window_.tabifiedDockWidgets(dock), [](QDockWidget* other) { return !other->isHidden(); });
    if (hasTab == (dock->titleBarWidget() != nullptr)) continue;
    const std::unique_ptr<QWidget> old(dock->titleBarWidget());
    dock->setTitleBarWidget(hasTab ? new QWidget : nullptr);
  }
  for (QTabBar* tabs : window_.findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    tabs->setElideMode(Qt::ElideNone);
  }
}

}  // namespace graft::ui
