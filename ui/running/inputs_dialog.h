#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// Opens the dialog for the sizes and the data of checks and runs. It returns at once.
void askForInputs(Shell& shell);

/// Says what a run was fed, and leads to that dialog. `inputs` is empty where there was no run.
QWidget* inputsNote(Shell& shell, const std::string& inputs, bool guessedSizes, const InputChoice& choice);

}  // namespace graft::ui
