#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/io/model_file.h"
#include "core/report/json.h"

namespace graft::cli {
namespace {

void print(const Workspace& workspace, const Verification& verification) {
  const std::map<std::string, size_t> applied = workspace.applied();
  std::vector<std::pair<std::string, size_t>> counts(applied.begin(), applied.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  for (const auto& [rule, count] : counts) printLine(fmt::format("{:>7} × {}", count, plain(rule)));
  printLine(fmt::format("{} nodes → {}, at opset {}", workspace.originalNodeCount(), workspace.model().nodeCount(),
                        workspace.model().opset()));
  if (verification.result == Verification::Result::Same) printLine(paint(Tone::Good, "✓ " + verification.summary()));
  if (verification.result == Verification::Result::Drift) printLine(paint(Tone::Near, "△ " + verification.summary()));
}

}  // namespace

Exit runApply(const Options& options) {
  using enum Verification::Result;
  checkOutputPath(options.output);
  std::future<Model> loading = startLoading(options, false);
  Library library;
  const Rules rules = chooseRules(library, options.choice);
  Workspace& workspace = untilExit(Workspace(loading.get()));
  LocalRuntime runtime;
  const Checker checker{runtime, checkSettingsOf(options, workspace.model())};

  if (options.opset) workspace.convertOpset(*options.opset);
  workspace.applyRules(rules);
  std::vector<std::string> warnings = workspace.warnings();
  Verification verification{.reason = "--verify none"};
  if (options.verify != "none") {
    verification = workspace.verify(checker, options.verify == "each");
    if (verification.result == Inconclusive || verification.result == NotChecked)
      warnings.push_back(verification.summary());
  }
  std::ranges::for_each(warnings, warn);

  const bool sound = verification.result != Different;
  if (sound) saveModel(workspace.model(), options.output);
  if (options.json) {
    printLine(applyJson(workspace, verification, warnings, sound));
  } else {
    print(workspace, verification);
    if (sound) printLine("Saved " + plain(options.output));
  }
  if (!sound) printMessage("graft: ", verification.summary() + "\nNo model was written.");
  return sound ? Exit::Done : Exit::CheckFailed;
}

}  // namespace graft::cli
