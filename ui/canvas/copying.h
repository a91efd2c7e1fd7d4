#pragma once

#include "ui/canvas/canvas.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// The commands that put what is picked on the clipboard.
void addCopying(Shell& shell, Canvas& canvas);

}  // namespace graft::ui
