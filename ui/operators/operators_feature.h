#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// The commands for the user's own operators: their bodies as functions, and libraries of their kernels.
void addOperators(Shell& shell);

}  // namespace graft::ui
