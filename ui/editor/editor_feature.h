#pragma once

#include "ui/shell/breakpoint_store.h"
#include "ui/shell/requests.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// `why` is the panel to offer when a new rule has been written.
void addEditor(Shell& shell, Requests& requests, BreakpointStore& breakpoints, const QWidget& why);

}  // namespace graft::ui
