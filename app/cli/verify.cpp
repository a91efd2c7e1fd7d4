#include "app/cli/opening.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/report/json.h"

namespace graft::cli {

Exit runVerify(const Options& options) {
  const auto& [project, other] = openBoth(options, Purpose::Running);
  setUpChecks(project, options);
  const Verification verdict = project.compare({Version(), other}).check().value();
  const Exit exit = verdict.result == Verification::Result::Same        ? Exit::Done
                    : verdict.result == Verification::Result::Different ? Exit::CheckFailed
                                                                        : Exit::Undecided;
  if (options.json) {
    keepInputs(verdict, options);
    printLine(verificationJson(verdict));
    return exit;
  }
  std::vector<std::string> shapes;
  for (const std::string& run : verdict.runs) addOnce(shapes, run);
  for (const std::string& run : shapes)
    printLine(paint(Tone::Faint, fmt::format("{} on {}", counted(std::ranges::count(verdict.runs, run), "run"), run)));
  printVerdict(verdict);
  keepInputs(verdict, options);
  return exit;
}

}  // namespace graft::cli
