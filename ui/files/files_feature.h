#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// Opening and saving.
void addFiles(Shell& shell);

}  // namespace graft::ui
