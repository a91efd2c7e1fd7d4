// One line on standard error that says what a command is doing, once it has been silent for a second. It is shown only
// on a terminal, and is wiped before anything else is printed.
#pragma once

#include <mutex>
#include <string>

namespace graft::cli {

/// Any thread may call it.
void showProgress(const std::string& activity);

/// The line is gone while the result lives.
std::unique_lock<std::mutex> hideProgress();

/// For the end of a command.
void endProgress();

}  // namespace graft::cli
