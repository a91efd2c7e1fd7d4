#pragma once

#include "core/edits/model_edit.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// The commands that edit a model by hand.
void addEdits(Shell& shell);

/// Opens the dialog for a FixSizes or a BindInputs that lacks its numbers.
void askToComplete(Shell& shell, const ModelEdit& edit);

}  // namespace graft::ui
