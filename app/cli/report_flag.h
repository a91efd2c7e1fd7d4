#pragma once

#include "app/cli/commands.h"
#include "core/project/report_options.h"

namespace graft::cli {

/// Nothing without `--report`. Call it before any long work, since it throws where the report could not be written.
std::optional<ReportOptions> reportOptionsOf(const Options& options, const FilesInUse& inUse);

}  // namespace graft::cli
