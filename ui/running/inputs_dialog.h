#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// Opens the dialog for the sizes and the data of checks and runs. It returns at once.
void askForInputs(Shell& shell);

/// Says what a run was fed, and leads to that dialog.
QWidget* inputsNote(Shell& shell, const std::string& inputs, bool guessedSizes);

}  // namespace graft::ui
