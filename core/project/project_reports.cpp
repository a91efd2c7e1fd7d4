// What a project tells core/report.
#include "core/base/algorithm.h"
#include "core/history/actions/convert.h"
#include "core/history/rule_cache.h"
#include "core/project/project.h"

namespace graft {
namespace {

/// Of two rules with one name, that of the later step.
Rules rulesOf(const std::vector<RecipeStep>& steps, RuleCache& cache) {
  Rules rules;
  for (const RecipeStep& step : steps) {
    // Lowering takes only the nodes that need it, so the other sites of its rules were not left over.
    if (dynamic_cast<const LoweringAction*>(step.action.get())) continue;
    for (const Rule* rule : step.undone ? Rules() : cache.compile(step.action->rules())) {
      const auto known = std::ranges::find(rules, rule->name, &Rule::name);
      (known == rules.end() ? rules.emplace_back() : *known) = rule;
    }
  }
  return rules;
}

}  // namespace

std::string Project::name() const { return path_.empty() ? "the sample" : path_.filename().string(); }

ReportRequest Project::reportRequest(const ReportOptions& options, const std::stop_token& stop) {
  return {.destination = options.destination,
          .nameBefore = name(),
          .command = options.command.value_or(""),
          .measured = options.measured,
          .listsAll = options.listsAll,

          .stop = stop};
}

void Project::writeMatchReport(const Outlook& outlook, const ReportOptions& options, const std::stop_token& stop) {
  ReportRequest request = reportRequest(options, stop);
  request.warnings = faultsOf(model());
  append(request.warnings, describeUnsupported(unsupported(stop)));
  graft::writeMatchReport(model(), outlook, request);
}

void Project::writeRewriteReport(const Verification& verification, const Path& savedAs, const ReportOptions& options,
                                 const std::stop_token& stop) {
  ReportRequest request = reportRequest(options, stop);
  request.nameAfter = savedAs.filename().string();
  request.verification = verification;
  request.warnings = warnings();
  append(request.warnings, describeUnsupported(unsupported(stop)));
  if (!options.command) {
    Recipe steps = recipe(stop);
    std::erase_if(steps.steps, [](const RecipeStep& step) { return step.undone; });
    request.recipe = recipeText(steps, path_.parent_path() / "steps.json");
    request.command =
        graftCommand({"replay", "steps.json", "-o", "result.onnx", "--report", options.destination.path().filename()});
  }
  RuleCache cache;
  graft::writeRewriteReport(workspace_, rules_.library ? rules() : rulesOf(recordRequests(workspace_), cache), request);
}

}  // namespace graft
