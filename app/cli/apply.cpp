// `apply` and `replay`, which differ only in where their steps come from.
#include "app/cli/commands.h"
#include "app/cli/side_files.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/rule_cache.h"
#include "core/io/model_file.h"
#include "core/report/json.h"
#include "core/worker/worker.h"

namespace graft::cli {
namespace {

/// The steps that were made, before they are checked.
struct Work {
  Workspace& workspace;
  Destination output;
  std::optional<ReportRequest> report;
  /// Whose near misses a report lists.
  std::function<Rules()> rules;
  std::vector<std::string> warnings;
  const ReplayOutcome* replay = nullptr;
  /// Why no model may be written, whatever the check says.
  std::string objection;
};

void print(const Workspace& workspace, const Verification& verification, const FileSizes& bytes) {
  const std::map<std::string, size_t> applied = workspace.applied();
  std::vector<std::pair<std::string, size_t>> counts(applied.begin(), applied.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  for (const auto& [rule, count] : counts) printLine(fmt::format("{:>7} × {}", count, plain(rule)));
  printLine(fmt::format("{} → {}, at opset {}; {} → {}", counted(workspace.originalNodeCount(), "node"),
                        workspace.model().nodeCount(), workspace.model().opset(), byteSize(bytes.before),
                        byteSize(bytes.after)));
  if (verification.result == Verification::Result::Same || verification.result == Verification::Result::Drift)
    printVerdict(verification);
}

Exit checkAndSave(const Options& options, const Checker& checker, Work work) {
  using enum Verification::Result;
  Workspace& workspace = work.workspace;
  Verification verification{.reason = "--verify none"};
  const std::vector<std::string> warningsOfSteps = work.warnings;
  if (options.verify != "none") {
    verification = workspace.verify(checker, options.verify == "each");
    if (verification.result == Inconclusive || verification.result == NotChecked)
      work.warnings.push_back(verification.summary());
  }
  std::ranges::for_each(work.warnings, warn);

  if (verification.result == Different) work.objection = verification.summary();
  const bool sound = work.objection.empty();
  FileSizes bytes;
  for (const auto& file : workspace.model().files) bytes.before += file->size();
  bytes.after = sound ? saveModel(workspace.model(), work.output) : encodeModel(workspace.model()).size();
  if (work.report) {
    if (!sound) work.report->nameAfter.clear();
    work.report->verification = verification;
    work.report->warnings = warningsOfSteps;
    writeRewriteReport(workspace, work.rules(), *work.report);
  }
  if (options.json) {
    printLine(applyJson(workspace, verification, work.warnings, bytes, sound, work.replay));
  } else {
    print(workspace, verification, bytes);
    if (sound) printLine("Saved " + plain(options.output));
  }
  if (!sound) printMessage("graft: ", work.objection + "\nNo model was written.");
  return sound ? Exit::Done : Exit::CheckFailed;
}

/// Of two rules with one name, that of the later step.
Rules rulesOf(const Recipe& recipe, RuleCache& cache) {
  Rules rules;
  for (const RecipeStep& step : recipe.steps) {
    for (const Rule* rule : cache.compile(step.action->rules)) {
      const auto known = std::ranges::find(rules, rule->name, &Rule::name);
      (known == rules.end() ? rules.emplace_back() : *known) = rule;
    }
  }
  return rules;
}

}  // namespace

Exit runApply(const Options& options) {
  std::future<Model> loading = startLoading(options, false);
  Library library;
  const Rules rules = chooseRules(library, options.choice);
  Workspace& workspace = untilExit(Workspace(loading.get()));
  const Checker checker{WorkerPool::shared(), checkSettingsOf(options, workspace.model())};
  FilesInUse inUse = filesInUse(options, workspace.model(), &library);
  std::optional<Destination> recipeFile;
  if (!options.recipe.empty())
    requireNothingIsLost(recipeFile.emplace(options.recipe, FileKind::Recipe, inUse), RuleList::of(rules));
  inUse.emplace_back(options.recipe, FileKind::Recipe);
  const Destination output = modelDestination(options.output, inUse);
  const auto report = reportRequestOf(options, inUse, options.model, options.output);

  if (options.opset) workspace.convertOpset(*options.opset);
  workspace.applyRules(rules);
  if (recipeFile) {
    // What was asked for is recorded even if it changed nothing here, since it may on the next export.
    Recipe recipe{.origin = ModelOrigin::of(InputFile(options.model))};
    const auto add = [&](const Action& action) {
      const std::vector<RecipeStep> made = recordSteps(workspace);
      const auto found = std::ranges::find(made, action.kind, [](const RecipeStep& step) { return step.action->kind; });
      recipe.steps.push_back(found != made.end() ? *found : RecipeStep{std::make_shared<Action>(action)});
    };
    if (options.opset) add({Action::Kind::Convert, *options.opset});
    add({.kind = Action::Kind::Everywhere, .rules = RuleList::of(rules)});
    saveRecipe(recipe, *recipeFile);
    if (std::error_code ignored; std::filesystem::equivalent(options.model, options.output, ignored))
      warn("the result replaces the recipe's own model; replay it on another with --model");
  }
  return checkAndSave(options, checker,
                      {workspace, output, report, [&] { return Rules(rules); }, workspace.warnings()});
}

Exit runReplay(const Options& options) {
  Recipe recipe = loadRecipe(options.recipe);
  std::erase_if(recipe.steps, [](const RecipeStep& step) { return step.undone; });
  const Path path = options.model.empty() ? recipe.origin.path : Path(options.model);
  if (std::error_code ignored; options.model.empty() && !path.empty() && !std::filesystem::exists(path, ignored))
    fail("the recipe's model {} is not there; name one with --model", path.string());
  Workspace& workspace = untilExit(Workspace(path.empty() ? loadModelOrSample(path) : loadModel(path)));
  const Checker checker{WorkerPool::shared(), checkSettingsOf(options, workspace.model())};
  FilesInUse inUse = filesInUse(options, workspace.model());
  inUse.emplace_back(options.recipe, FileKind::Recipe);
  const Destination output = modelDestination(options.output, inUse);
  const auto report = reportRequestOf(options, inUse, path, options.output);

  const ReplayOutcome result =
      replay(workspace, recipe, path.empty() ? ModelOrigin() : ModelOrigin::of(InputFile(path)));
  const bool objects = options.strict && (!result.gone.empty() || result.strayed);
  RuleCache cache;
  return checkAndSave(options, checker,
                      {workspace, output, report, [&] { return rulesOf(recipe, cache); }, result.warnings, &result,
                       objects ? "the recipe could not be followed exactly, and --strict was given" : ""});
}

}  // namespace graft::cli
