#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

void addInspector(Shell& shell);

}  // namespace graft::ui
