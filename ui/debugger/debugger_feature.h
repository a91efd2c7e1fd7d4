#pragma once

#include "ui/shell/breakpoint_store.h"
#include "ui/shell/requests.h"
#include "ui/shell/shell.h"
#include "ui/widgets/graph_view.h"

namespace graft::ui {

/// `graph` is the view of the model, which follows the steps.
void addDebugger(Shell& shell, Requests& requests, BreakpointStore& breakpoints, const GraphView& graph);

}  // namespace graft::ui
