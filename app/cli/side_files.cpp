#include "app/cli/side_files.h"

#include "core/base/algorithm.h"
#include "core/verify/check_options.h"
#include "core/worker/worker.h"

namespace graft::cli {
namespace {

/// The command as it was typed, but to be run in the report's folder.
std::string commandForReport(const Options& options, const FilesInUse& inUse) {
  std::map<std::string, std::string> paths;
  const auto add = [&](const std::string& path) { paths[path] = relativeTo(options.report, path).string(); };
  for (const std::string& path : {options.model, options.other, options.output, options.recipe, options.report})
    add(path);
  for (const UsedFile& file : inUse) {
    if (file.kind == FileKind::InputData) add(file.path.string());
  }
  for (const auto* items : {&options.choice.rules, &options.choice.skip}) {
    for (const std::string& item : *items) paths[item] = relativeRuleChoice(options.report, item);
  }
  paths.erase("");
  return graftCommand(mapped(options.arguments, [&](const std::string& argument) {
    // A path is a whole argument, or ends one such as `-oOUT`, `--report=FILE` or `x:FILE`.
    for (size_t start = 0; start < argument.size(); ++start) {
      const bool mayStart =
          start == 0 || (start == 2 && argument[0] == '-') || contains(std::string_view("=:"), argument[start - 1]);
      if (const auto found = paths.find(argument.substr(start)); mayStart && found != paths.end())
        return argument.substr(0, start) + found->second;
    }
    return argument;
  }));
}

}  // namespace

FilesInUse filesInUse(const Options& options, const Model& model, const Library* library) {
  FilesInUse files = filesOf(model);
  for (const Path& file : library ? library->files() : std::vector<Path>()) files.emplace_back(file, FileKind::Rules);
  for (const std::string& text : options.inputs)
    files.emplace_back(parseDataOption(model, text).file, FileKind::InputData);
  return files;
}

std::optional<ReportRequest> reportRequestOf(const Options& options, const FilesInUse& inUse, const Path& before,
                                             const Path& after) {
  if (options.report.empty()) return std::nullopt;
  return ReportRequest{
      .destination = reportDestination(options.report, inUse),
      .nameBefore = before.empty() ? "the sample" : before.filename().string(),
      .nameAfter = after.filename().string(),
      .command = commandForReport(options, inUse),
      .listsAll = options.all,
      .draw = [layouter = std::make_shared<Layouter>(), worker = std::make_shared<Worker>()](Picture picture) {
        return layouter->layOut(std::move(picture),
                                [&](const DotProblem& problem) { return worker->solve(problem, {}); });
      }};
}

}  // namespace graft::cli
