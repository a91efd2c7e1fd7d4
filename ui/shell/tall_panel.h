#pragma once

#include <QLayout>

#include "ui/shell/shell.h"

namespace graft::ui {

/// Brings a panel to the front, and gives it room to work in if its dock is low.
inline void raiseTall(Shell& shell, QWidget& panel) {
  constexpr int tallest = 400;
  Shell::raise(&panel);
  QDockWidget* dock = Docks::dockOf(&panel);
  const int wanted = std::min(shell.window().height() * 2 / 5, tallest);
  if (dock && !dock->isFloating() && dock->height() < wanted * 2 / 3)
    shell.window().resizeDocks({dock}, {wanted}, Qt::Vertical);
}

/// A panel behind another tab still counts as visible.
inline bool isInFront(const QWidget& widget) { return !widget.visibleRegion().isEmpty(); }

/// Calls `action` once a panel has come to the front or left it. The panel must be in its dock.
inline void followFront(QWidget& panel, std::function<void()> action) {
  QObject::connect(Docks::dockOf(&panel), &QDockWidget::visibilityChanged, &panel, std::move(action),
                   Qt::QueuedConnection);
}

/// Lets a panel be as low as those that it shares a dock with.
inline void allowLow(QWidget& panel) {
  panel.layout()->setSizeConstraint(QLayout::SetNoConstraint);
  panel.setMinimumSize(200, 40);
}

}  // namespace graft::ui
