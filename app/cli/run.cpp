#include "app/cli/opening.h"
#include "app/cli/progress.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/report/json_running.h"

namespace graft::cli {
namespace {

void print(const ComputedValue& value, const Path& folder) {
  std::vector<std::string> parts{paint(Tone::Strong, value.name), paint(Tone::Faint, typeText(value.tensor->type()))};
  if (const std::string contents = value.contents(); !contents.empty()) parts.push_back(plain(contents));
  if (value.statistics && value.statistics->notFinite > 0)
    parts.push_back(paint(Tone::Near, fmt::format("{} not finite", value.statistics->notFinite)));
  if (!value.file.empty()) parts.push_back(paint(Tone::Faint, "→ " + (folder / value.file).string()));
  printLine(join(parts, "  "));
}

}  // namespace

Exit runRun(const Options& options) {
  if (options.model.empty()) fail("the model's path is empty");
  // The edits and the lowering may meet the declared operators.
  const auto library = options.choice.rules.empty() ? nullptr : std::make_shared<Library>();
  if (library) chooseRules(*library, options.choice);
  Project& project = openProject(options.model, options, Purpose::Looking, {library, {}});
  setUpChecks(project, options);
  ModelRun run = project.run(options.values);
  showProgress("Saving");
  if (!options.output.empty()) saveValues(run, options.output, project.filesInUse());
  if (options.json) {
    printLine(runJson(run));
    return Exit::Done;
  }
  for (const ComputedValue& value : run.values) print(value, options.output);
  if (run.firstNotFinite)
    printLine(paint(Tone::Near, "△ the first that is not finite: " + run.firstNotFinite->summary()));
  if (run.firstNan && run.firstNotFinite->nans == 0)
    printLine(paint(Tone::Near, "△ the first NaN: " + run.firstNan->summary()));
  printLine(paint(Tone::Faint, "ONNX Runtime " + run.runtime));
  printInputs(run.inputs, run.guessedSizes);
  return Exit::Done;
}

}  // namespace graft::cli
