// Reports for a reviewer, as HTML, Markdown or JSON. docs/reports.md tells what is in them.
#pragma once

#include "core/diff/diff.h"
#include "core/history/workspace.h"
#include "core/report/figure.h"
#include "core/rewrite/survey.h"

namespace graft {

enum class ReportFormat : uint8_t { Html, Markdown, Json };

/// By its extension. Throws if that is unknown.
ReportFormat reportFormatOf(const Path& path);

struct ReportRequest {
  Path path;
  /// What to call the model, and the result if it has a name.
  std::string nameBefore, nameAfter;
  /// The command that reproduces it, and the text of the recipe that the command needs, if it is in no file.
  std::string command, recipe;
  std::optional<Verification> verification;
  std::vector<std::string> warnings;
  /// Otherwise long lists are cut short.
  bool listsAll = false;
  Draw draw;
  std::stop_token stop;
};

/// Of the steps in effect, and of what `rules` still find. The workspace is as it was afterwards.
void writeRewriteReport(Workspace& workspace, const Rules& rules, const ReportRequest& request);
void writeDiffReport(const ModelPair& models, const ModelDiff& diff, const ReportRequest& request);
void writeMatchReport(const Model& model, const std::vector<Findings>& findings, const ReportRequest& request);

/// "graft" and these arguments, quoted for a shell.
std::string graftCommand(const std::vector<std::string>& arguments);

}  // namespace graft
