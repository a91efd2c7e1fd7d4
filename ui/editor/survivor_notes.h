#pragma once

#include "core/authoring/survival.h"
#include "ui/widgets/code_view.h"

namespace graft::ui {

/// A count for the gutter.
CodeView::Note noteFor(const Survivors& line);

}  // namespace graft::ui
