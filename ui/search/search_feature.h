#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// The search box and the command palette.
void addSearch(Shell& shell);

}  // namespace graft::ui
