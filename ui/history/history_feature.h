#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// How the history has two versions shown side by side.
struct Comparing {
  std::function<void(size_t before, size_t after)> steps;
  /// Asks for a file to hold against the current step.
  std::function<void()> withFile;
};

/// Steps, recipes and reports.
void addHistory(Shell& shell, const Comparing& comparing);

}  // namespace graft::ui
