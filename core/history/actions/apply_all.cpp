#include "core/history/actions/apply_all.h"

#include "core/history/recipe_json.h"

namespace graft {

ActionPtr ApplyAllAction::read(StepReader& step) { return std::make_shared<ApplyAllAction>(step.rules()); }

void ApplyAllAction::write(StepWriter& step) const {
  step["do"] = "apply";
  step.addRules(rules_);
}

ActionResult ApplyAllAction::perform(Model& model, ActionContext& context) const {
  return {applyRules(model, context.compile(rules_), context.stop, context.mostRewrites)};
}

}  // namespace graft
