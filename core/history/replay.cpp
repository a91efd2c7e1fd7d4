#include "core/history/replay.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/history/rule_cache.h"
#include "core/python/python_module.h"
#include "core/rules/declared_operator.h"

namespace graft {
namespace {

class Player {
 public:
  /// Messages call the first step by `firstNumber`.
  Player(Workspace& workspace, std::stop_token stop, size_t firstNumber)
      : workspace_(workspace), stop_(std::move(stop)), firstNumber_(firstNumber) {}

  /// For the nodes that the model comes with. Those that the steps do not declare keep what they have.
  Player&& declareOperatorsOf(std::span<const RecipeStep> steps) && {
    Rules rules;
    for (const RecipeStep& step : steps) {
      if (!step.action->rules().entries.empty()) append(rules, cache_.compile(step.action->rules()));
    }
    std::vector<Op> operators = operatorsDeclaredFor(rules);
    const Model& model = workspace_.model();
    for (const NodeId id : model.nodes()) {
      if (model[id].op.definition()) addOnce(operators, model[id].op);
    }
    workspace_.declareOperators(operators);
    return std::move(*this);
  }

  ReplayOutcome play(std::span<const RecipeStep> steps, bool expectsTheSame) && {
    size_t position = workspace_.position();
    for (size_t i = 0; i < steps.size(); ++i) {
      throwIfStopped(stop_);
      const RecipeStep& step = steps[i];
      number_ = firstNumber_ + i;
      const size_t editsBefore = editsInEffect();
      if (!step.resumes) perform(step.action, lengthOfRun(steps.subspan(i)));
      // The whole run is made at once, and each of its parts takes its share.
      workspace_.goToEdit(step.stopAfter ? editsBefore + *step.stopAfter : SIZE_MAX);
      if (expectsTheSame) holdAgainstRecord(step, editsInEffect() - editsBefore);
      if (!step.undone) position = workspace_.position();
    }
    workspace_.goTo(position);
    return std::move(result_);
  }

 private:
  size_t editsInEffect() const { return workspace_.editsUpTo(workspace_.position()); }

  /// How many rewrites the first step, and those that resume it, may make.
  static size_t lengthOfRun(std::span<const RecipeStep> steps) {
    size_t length = 0;
    for (size_t i = 0; i < steps.size() && (i == 0 || steps[i].resumes); ++i) {
      if (!steps[i].stopAfter) return SIZE_MAX;
      length += *steps[i].stopAfter;
    }
    return length;
  }

  void perform(const ActionPtr& action, size_t mostRewrites) {
    ActionContext context{[&](const RuleList& list) { return cache_.compile(list); }, stop_, mostRewrites, number_};
    workspace_.perform(action, context);
    append(result_.gone, context.gone);
    append(result_.warnings, workspace_.warnings());
  }

  void holdAgainstRecord(const RecipeStep& step, size_t rewrites) {
    const size_t nodes = workspace_.model().nodeCount();
    if (result_.strayed || !step.rewrites || (step.rewrites == rewrites && step.nodesAfter == nodes)) return;
    result_.strayed = true;
    result_.warnings.push_back(fmt::format("step {} made {} and left {}; when it was recorded, it made {} and left {}",
                                           number_, counted(rewrites, "rewrite"), counted(nodes, "node"),
                                           *step.rewrites, step.nodesAfter.value_or(0)));
  }

  Workspace& workspace_;
  std::stop_token stop_;
  size_t firstNumber_, number_ = 0;
  RuleCache cache_;
  ReplayOutcome result_;
};

}  // namespace

ReplayOutcome replay(Workspace& workspace, const Recipe& recipe, const ModelOrigin& origin,
                     const std::stop_token& stop) {
  const bool sameModel = origin.hash == recipe.origin.hash;
  ReplayOutcome result = Player(workspace, stop, 1).declareOperatorsOf(recipe.steps).play(recipe.steps, sameModel);
  result.sameModel = sameModel;
  for (const StoredFilePtr& file : recipe.ruleFiles()) {
    if (!file->isPython || python::Module::recorded(file->name, file->text)->contents().hash == file->text) continue;
    result.strayed = true;
    result.warnings.push_back(file->name + " has changed since the recipe was made");
  }
  if (!sameModel && !recipe.origin.hash.empty() && origin.path == recipe.origin.path)
    result.warnings.insert(result.warnings.begin(),
                           origin.path.filename().string() + " has changed since the recipe was made");
  if (result.strayed && !recipe.version.empty() && recipe.version != GRAFT_VERSION)
    result.warnings.push_back(
        fmt::format("the recipe is from Graft {}, whose built-in rules may differ", recipe.version));
  return result;
}

ReplayOutcome dropStep(Workspace& workspace, size_t step, const std::stop_token& stop) {
  if (step >= workspace.steps().size()) fail("there is no step {}", step + 1);
  const std::vector<RecipeStep> later = recordSteps(workspace, step + 1);
  const size_t position = workspace.position();
  ReplayOutcome result;
  workspace.replaceSteps(step, [&] {
    result = Player(workspace, stop, step + 1).play(later, false);
    if (position < step) workspace.goTo(position);
  });
  return result;
}

ReplayOutcome dropRewrite(Workspace& workspace, size_t step, size_t rewrite, const std::stop_token& stop) {
  if (step >= workspace.steps().size() || rewrite >= workspace.steps()[step].edits.size())
    fail("step {} has no rewrite {}", step + 1, rewrite + 1);
  const size_t inEffect = workspace.editsUpTo(workspace.position());
  const size_t index = workspace.editsUpTo(step) + rewrite;
  workspace.goToEdit(index + 1);
  workspace.goToEdit(index);
  const size_t own = workspace.position();
  workspace.goToEdit(inEffect);
  return dropStep(workspace, own, stop);
}

}  // namespace graft
