// Reports for a reviewer, as HTML, Markdown or JSON. docs/reports.md tells what is in them.
#pragma once

#include "core/diff/diff.h"
#include "core/history/workspace.h"
#include "core/io/destination.h"
#include "core/report/figure.h"
#include "core/report/measurements.h"
#include "core/sites/forecast.h"

namespace graft {

/// Also throws unless its extension is that of a format.
Destination reportDestination(const Path& path, const FilesInUse& inUse = {});

struct ReportRequest {
  Destination destination;
  /// What to call the model, and the result if it has a name.
  std::string nameBefore, nameAfter;
  /// The command that reproduces it from the report's folder, and the text of the recipe that the command needs, if it
  /// is in no file.
  std::string command, recipe;
  std::optional<Verification> verification;
  Measurements measured;
  std::vector<std::string> warnings;
  /// Otherwise long lists are cut short.
  bool listsAll = false;

  std::stop_token stop;
};

/// Of the steps in effect, and of what `rules` still find. The workspace is as it was afterwards.
void writeRewriteReport(Workspace& workspace, const Rules& rules, const ReportRequest& request);
void writeDiffReport(const ModelPair& models, const ModelDiff& diff, const ReportRequest& request);
void writeMatchReport(const Model& model, const Outlook& outlook, const ReportRequest& request);

/// An argument of `-r` or `--skip`, with any path in it as the file `holder` has to write it.
std::string relativeRuleChoice(const Path& holder, const std::string& item);
/// "graft" and these arguments, quoted for a shell.
std::string graftCommand(const std::vector<std::string>& arguments);

}  // namespace graft
