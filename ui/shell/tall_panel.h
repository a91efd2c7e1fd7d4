#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// Brings a panel to the front, with room to work in at once.
inline void raiseTall(Shell& shell, QWidget& panel) {
  Shell::raise(&panel);
  shell.docks().fitBottom();
}

/// A panel behind another tab still counts as visible.
inline bool isInFront(const QWidget& widget) { return !widget.visibleRegion().isEmpty(); }

/// Calls `action` once a panel has come to the front or left it. The panel must be in its dock.
inline void followFront(QWidget& panel, std::function<void()> action) {
  QObject::connect(Docks::dockOf(&panel), &QDockWidget::visibilityChanged, &panel, std::move(action),
                   Qt::QueuedConnection);
}

}  // namespace graft::ui
