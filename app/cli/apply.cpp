// `apply` and `replay`, which differ only in where their steps come from.
#include "app/cli/opening.h"
#include "app/cli/progress.h"
#include "app/cli/report_flag.h"
#include "app/cli/target_flag.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/io/ir_version.h"
#include "core/io/model_writer.h"
#include "core/ops/definition.h"
#include "core/report/json.h"
#include "core/rules/declared_operator.h"

namespace graft::cli {
namespace {

/// Where the results go. It is made before any long work, and throws where one could not be written.
struct Outputs {
  Outputs(const Project& project, const Options& options)
      : model(project.modelDestination(options.output)), report(reportOptionsOf(options, project.filesInUse())) {}

  Destination model;
  std::optional<ReportOptions> report;
};

void print(const Workspace& workspace, const Verification& verification, const FileSizes& bytes) {
  for (const Step& step : workspace.steps()) {
    if (!step.edits[0].effect) continue;
    printLine(paint(Tone::Strong, step.title));
    for (const std::string& change : briefly(step.edits[0].effect->changes)) printLine("  " + plain(change));
  }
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

/// The model is saved by now, so what goes wrong here is only a warning.
void measure(Project& project, const Options& options, Measurements& measured, std::vector<std::string>& warnings) {
  try {
    Measurements found = project.measure();
    measured.latency = std::move(found.latency);
    measured.slowSteps = std::move(found.slowSteps);
  } catch (const Error& error) {
    warn(warnings.emplace_back(fmt::format("the time was not measured: {}", error.what())));
  }
  if (measured.latency && measured.latency->result() == Latency::Result::Slower) {
    warn(
        warnings.emplace_back(fmt::format("the result is {}{}", measured.latency->change(),
                                          options.tune ? "" : "; `apply --tune` leaves out the rules that cost time")));
  }
}

/// A recipe holds only the files of its rules. This gives a warning for each other that declares a node's operator.
std::vector<std::string> declarationsNotKept(const Project& project) {
  std::vector<std::string> warnings;
  const std::vector<Op> kept = operatorsDeclaredFor(project.rules());
  for (const NodeId id : project.model().nodes()) {
    const Op op = project.model()[id].op;
    if (op.definition() && !contains(kept, op))
      addOnce(warnings,
              fmt::format("the recipe lacks the declarations of {0}; replay it with `-r {0}`", op.definition()->file));
  }
  return warnings;
}

Exit checkAndSave(Project& project, const Options& options, const Outputs& outputs, Measurements measured,
                  const ReplayOutcome* replay = nullptr) {
  using enum Verification::Result;
  const SaveCheck check = options.verify == "none"   ? SaveCheck::None
                          : options.verify == "each" ? SaveCheck::EachRewrite
                                                     : SaveCheck::Model;
  const bool strayed = replay && options.strict && (!replay->gone.empty() || replay->strayed);
  std::vector<std::string> warnings = project.warnings();
  std::ranges::for_each(warnings, warn);
  const TargetFit fit(project);
  project.setSaveDemands({options.requireSame, options.mostDrift});
  showProgress(check == SaveCheck::None ? "Saving" : "Checking");
  auto [saved, verification, bytes, objection] =
      strayed || !fit.objection().empty() ? project.checkForSaving(check) : project.save(outputs.model, check);
  if (!saved) bytes.after = encodeModel(project.model()).size();
  if (check != SaveCheck::None && (verification.result == Inconclusive || verification.result == NotChecked))
    warn(warnings.emplace_back(verification.summary()));

  measured.bytes = bytes;
  if (saved && (options.measure || options.tune)) measure(project, options, measured, warnings);

  showProgress("Writing the report");
  if (std::optional<ReportOptions> report = outputs.report) {
    report->measured = measured;
    project.writeRewriteReport(verification, saved ? options.output : "", *report);
  }
  if (options.json) {
    keepInputs(verification, options);
    printLine(fit.addTo(applyJson(project.history(), verification, warnings, measured, saved, replay)));
  } else {
    print(project.history(), verification, bytes);
    fit.print();
    for (const SlowRule& rule : measured.leftOut.value_or(std::vector<SlowRule>())) printLine(plain(rule.summary()));
    if (measured.latency) printLatency(*measured.latency);
    for (const std::string& step : measured.slowSteps) printLine(paint(Tone::Near, "△ " + step));
    if (saved) printLine("Saved " + plain(options.output));
  }
  if (saved) return Exit::Done;
  if (objection.empty()) objection = fit.objection();
  if (objection.empty()) objection = "the recipe could not be followed exactly, and --strict was given";
  printMessage("graft: ", objection + "\nNo model was written.");
  if (!options.json) keepInputs(verification, options);
  return Exit::CheckFailed;
}

}  // namespace

Exit runApply(const Options& options) {
  const TargetPtr target = targetOf(options);
  Project& project = openWithRules(options, Purpose::Running);
  const std::vector<ModelEdit> edits = project.edit(options.edits);
  setUpChecks(project, options);
  std::optional<Destination> recipeFile;
  if (!options.recipe.empty()) {
    requireNothingIsLost(recipeFile.emplace(options.recipe, FileKind::Recipe, project.filesInUse()),
                         RuleList::of(project.rules()), {options.opset.has_value(), target != nullptr, edits});
    project.noteInUse(options.recipe, FileKind::Recipe);
  }
  const Outputs outputs(project, options);
  const std::vector<std::string> notKept = declarationsNotKept(project);

  showProgress("Rewriting");
  const bool lowersVersions = !target && options.opset && *options.opset <= project.model().opset();
  if (target) {
    project.chooseTarget(target);
    if (options.tune) project.lower({LoweringScope::Kind::Opset});
  } else if (options.opset) {
    project.convertOpset(*options.opset);
  }
  const Tuning tuning = options.tune ? project.tune() : Tuning{project.rules()};
  target ? project.fitToTarget(tuning.kept) : project.apply(tuning.kept);
  // The rules may have removed what held it up, such as functions.
  if (lowersVersions && leastIrVersion(project.model()) < project.model().irVersion)
    project.convertOpset(*options.opset);
  if (options.functions) project.addFunctions();
  if (recipeFile) {
    saveRecipe(project.recipe(), *recipeFile);
    std::ranges::for_each(notKept, warn);
    if (std::error_code ignored; std::filesystem::equivalent(options.model, options.output, ignored))
      warn("the result replaces the recipe's own model; replay it on another with --model");
  }
  return checkAndSave(project, options, outputs,
                      {.leftOut = options.tune ? std::optional(tuning.leftOut) : std::nullopt});
}

Exit runReplay(const Options& options) {
  Recipe recipe = loadRecipe(options.recipe);
  std::erase_if(recipe.steps, [](const RecipeStep& step) { return step.undone; });
  const Path path = options.model.empty() ? recipe.origin.path : Path(options.model);
  if (std::error_code ignored; options.model.empty() && !path.empty() && !std::filesystem::exists(path, ignored))
    fail("the recipe's model {} is not there; name one with --model", path.string());
  Project& project = openProject(path, options, Purpose::Running);
  useDeclarations(project, options);
  showProgress("Replaying");
  // The data for the checks may be for inputs that only an edit makes.
  std::optional<ReplayOutcome> outcome;
  if (recipe.hasEdits()) outcome = project.replay(recipe);
  setUpChecks(project, options);
  project.noteInUse(options.recipe, FileKind::Recipe);
  const Outputs outputs(project, options);
  if (!outcome) outcome = project.replay(recipe);
  if (options.functions) project.addFunctions();
  return checkAndSave(project, options, outputs, {}, &*outcome);
}

}  // namespace graft::cli
