#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/report/json.h"
#include "core/verify/check_model.h"
#include "core/worker/worker.h"

namespace graft::cli {

Exit runVerify(const Options& options) {
  const Model original = loadModel(options.model);
  const Model other = loadModel(options.other);
  const Verification verdict = checkModels(original, other, {WorkerPool::shared(), checkSettingsOf(options, original)});
  const Exit exit = verdict.result == Verification::Result::Same        ? Exit::Done
                    : verdict.result == Verification::Result::Different ? Exit::CheckFailed
                                                                        : Exit::Undecided;
  if (options.json) {
    printLine(verificationJson(verdict));
    return exit;
  }
  std::vector<std::string> shapes;
  for (const std::string& run : verdict.runs) addOnce(shapes, run);
  for (const std::string& run : shapes)
    printLine(paint(Tone::Faint, fmt::format("{} on {}", counted(std::ranges::count(verdict.runs, run), "run"), run)));
  printVerdict(verdict);
  return exit;
}

}  // namespace graft::cli
