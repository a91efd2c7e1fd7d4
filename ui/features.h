// The parts of the window. Each adds its panels and commands to the shell, in this order.
#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// Opening and saving.
void addFiles(Shell& shell);
/// The rules, their sites, and applying them.
void addRules(Shell& shell);
/// The canvas, its outline, and the ways around it.
void addGraph(Shell& shell);
void addInspector(Shell& shell);
void addHistory(Shell& shell);
void addDebugger(Shell& shell);
void addEditor(Shell& shell);
/// The search box and the command palette.
void addSearch(Shell& shell);

}  // namespace graft::ui
