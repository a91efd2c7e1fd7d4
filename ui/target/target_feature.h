#pragma once

#include "core/edits/model_edit.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// The Target panel, its marks on the canvas, and its commands. `askToComplete` gets the edits that need numbers.
void addTarget(Shell& shell, std::function<void(const ModelEdit&)> askToComplete);

}  // namespace graft::ui
