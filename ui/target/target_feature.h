#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// The Target panel, its marks on the canvas, and its commands.
void addTarget(Shell& shell);

}  // namespace graft::ui
