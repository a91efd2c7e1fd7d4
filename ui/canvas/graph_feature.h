#pragma once

#include "ui/canvas/canvas.h"
#include "ui/shell/shell.h"

namespace graft::ui {

struct GraphFeature {
  Canvas& canvas;
  /// The commands that collapse and expand groups.
  QList<QAction*> groupActions;
};

/// The canvas, and the ways around it.
GraphFeature addGraph(Shell& shell);

}  // namespace graft::ui
