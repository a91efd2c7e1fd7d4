#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// Brings a panel to the front, with room to work in at once.
inline void raiseTall(Shell& shell, QWidget& panel) {
  Shell::raise(&panel);
  shell.docks().fitBottom();
}

/// A panel behind another tab still counts as visible, but lies outside the window. Its visible region would not tell:
/// that lacks whatever its own children cover.
inline bool isInFront(const QWidget& widget) {
  const QWidget* window = widget.window();
  return widget.isVisible() && window->rect().intersects({widget.mapTo(window, QPoint()), widget.size()});
}

/// Calls `action` once a panel has come to the front or left it. The panel must be in its dock.
inline void followFront(QWidget& panel, std::function<void()> action) {
  QObject::connect(Docks::dockOf(&panel), &QDockWidget::visibilityChanged, &panel, std::move(action),
                   Qt::QueuedConnection);
}

}  // namespace graft::ui
