#pragma once

#include "ui/shell/breakpoint_store.h"
#include "ui/shell/requests.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// `why` is the panel to offer when a new rule has been written.
void addEditor(Shell& shell, Requests& requests, BreakpointStore& breakpoints, const QWidget& why);

/// Writes the shell's picked site as a test of its rule, and later passes both to `use`.
void writeExample(Shell& shell, QObject* asker, bool shouldMatch,
                  const std::function<void(const Rule&, const std::string&)>& use);

}  // namespace graft::ui
