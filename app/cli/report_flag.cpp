#include "app/cli/report_flag.h"

#include "core/base/algorithm.h"
#include "core/report/report.h"

namespace graft::cli {
namespace {

/// The command as it was typed, but to be run in the report's folder.
std::string commandForReport(const Options& options, const FilesInUse& inUse) {
  std::map<std::string, std::string> paths;
  const auto add = [&](const std::string& path) { paths[path] = relativeTo(options.report, path).string(); };
  for (const std::string& path :
       {options.model, options.other, options.output, options.recipe, options.report, options.runtime})
    add(path);
  if (options.target) add(*options.target);
  for (const UsedFile& file : inUse) {
    if (file.kind == FileKind::InputData) add(file.path.string());
  }
  for (const std::string& text : options.edits.bind) {
    if (const std::string file = text.substr(text.rfind('=') + 1); stampOf(file)) add(file);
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

std::optional<ReportOptions> reportOptionsOf(const Options& options, const FilesInUse& inUse) {
  if (options.report.empty()) return std::nullopt;
  return ReportOptions{reportDestination(options.report, inUse), commandForReport(options, inUse), options.all};
}

}  // namespace graft::cli
