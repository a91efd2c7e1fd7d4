#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

void addOutline(Shell& shell, const QList<QAction*>& buttons);

}  // namespace graft::ui
