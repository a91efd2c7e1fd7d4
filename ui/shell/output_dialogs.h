#pragma once

#include "ui/shell/shell.h"

namespace graft::ui {

/// Asks where to write a file, and proposes a name beside the model that ends in `ending`. Empty if cancelled. Each
/// filter ends with its pattern, as in "Markdown (*.md)".
Path chooseOutput(Shell& shell, const QString& title, const std::string& ending, const QStringList& filters);
Path chooseReportFile(Shell& shell, const std::string& ending);
/// Any thread may call it.
void remarkWritten(Document& document, const Path& path);

}  // namespace graft::ui
