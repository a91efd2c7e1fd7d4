#pragma once

#include "ui/shell/requests.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// The Values and Time panels, and the sizes and data that the model runs on.
void addRunning(Shell& shell, Requests& requests);

}  // namespace graft::ui
