// The reports and recipes that commands write besides their result.
#pragma once

#include "app/cli/commands.h"
#include "core/report/report.h"

namespace graft::cli {

/// What a command reads, and the model that it writes.
FilesInUse filesInUse(const Options& options, const Model& model, const Library* library = nullptr);

/// Nothing without `--report`. Call it before any long work, since it throws where the report could not be written.
std::optional<ReportRequest> reportRequestOf(const Options& options, const FilesInUse& inUse, const Path& before,
                                             const Path& after = {});

}  // namespace graft::cli
