// The reports and recipes that commands write besides their result.
#pragma once

#include "app/cli/commands.h"
#include "core/report/report.h"

namespace graft::cli {

/// Throws, before any long work, where one could not be written or would replace another file of the command.
void checkSideFiles(const Options& options);

ReportRequest reportRequestOf(const Options& options, const Path& before, const Path& after);

}  // namespace graft::cli
