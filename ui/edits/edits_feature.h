#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// The commands that edit a model by hand.
void addEdits(Shell& shell);

}  // namespace graft::ui
