#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/io/model_file.h"
#include "core/report/json.h"
#include "core/verify/check_model.h"

namespace graft::cli {

Exit runVerify(const Options& options) {
  const Model original = loadModel(options.model);
  const Model other = loadModel(options.other);
  LocalRuntime runtime;
  const Verification verdict = checkModels(original, other, {runtime, checkSettingsOf(options, original)});
  const Exit exit = verdict.result == Verification::Result::Same        ? Exit::Done
                    : verdict.result == Verification::Result::Different ? Exit::CheckFailed
                                                                        : Exit::Undecided;
  if (options.json) {
    printLine(verificationJson(verdict));
    return exit;
  }
  for (const std::string& run : verdict.runs) printLine(paint(Tone::Faint, "run on " + run));
  printVerdict(verdict);
  return exit;
}

}  // namespace graft::cli
