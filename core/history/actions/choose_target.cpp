#include "core/history/actions/choose_target.h"

#include "core/graph/transaction.h"
#include "core/history/recipe_json.h"
#include "core/history/target_file.h"

namespace graft {

ActionPtr ChooseTargetAction::read(StepReader& step) {
  const std::optional<Field> target = step.find("target");
  return std::make_shared<ChooseTargetAction>(target ? std::make_shared<const Target>(readTarget(*target)) : nullptr);
}

void ChooseTargetAction::write(StepWriter& step) const {
  step["do"] = "target";
  if (!target_) return;
  step["target"] = {{"format_version", targetFormatVersion}, {"name", target_->name}, {"opset", target_->opset}};
  if (target_->operators) step["target"]["operators"] = mapped(*target_->operators, storedNameOf);
}

ActionResult ChooseTargetAction::perform(Model& model, ActionContext& /*context*/) const {
  ActionResult result{.title = !target_ ? "No target" : target_->name.empty() ? "Target" : "Target " + target_->name};
  if (target_ && model.target ? *target_ == *model.target : target_ == model.target) return result;
  Transaction transaction(model, "target");
  transaction.edit().kind = Edit::Kind::Conversion;
  transaction.setTarget(target_);
  result.rewrites.edits.push_back(transaction.commit());
  return result;
}

}  // namespace graft
