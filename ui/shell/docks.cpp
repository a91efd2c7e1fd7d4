#include "ui/shell/docks.h"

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
  return dock;
}

QDockWidget* Docks::dockOf(const QWidget* panel) {
  QWidget* ancestor = panel->parentWidget();
  while (ancestor && !qobject_cast<QDockWidget*>(ancestor)) ancestor = ancestor->parentWidget();
  return qobject_cast<QDockWidget*>(ancestor);
}

void Docks::reset() {
  std::array<QDockWidget*, 3> first{};
  for (const auto& [dock, side] : docks_) {
    QDockWidget*& leader = first[static_cast<size_t>(side)];
    dock->setFloating(false);
    window_.addDockWidget(areaOf(side), dock);
    if (leader) window_.tabifyDockWidget(leader, dock);
    if (!leader) leader = dock;
    dock->show();
  }
  updateTitleBars();
  for (QDockWidget* leader : first) leader->raise();
  const int width = window_.width();
  window_.resizeDocks({first[0], first[1]}, {std::clamp(width / 5, 310, 350), std::clamp(width * 27 / 100, 390, 480)},
                      Qt::Horizontal);
  window_.resizeDocks({first[2]}, {118}, Qt::Vertical);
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
