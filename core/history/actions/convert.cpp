#include "core/history/actions/convert.h"

#include "core/history/recipe_json.h"
#include "core/rewrite/convert_opset.h"

namespace graft {

ActionPtr ConvertAction::read(StepReader& step) { return std::make_shared<ConvertAction>(step["opset"].count()); }

void ConvertAction::write(StepWriter& step) const {
  step["do"] = "convert";
  step["opset"] = opset_;
}

ActionResult ConvertAction::perform(Model& model, ActionContext& /*context*/) const {
  ActionResult result{.title = fmt::format("Opset {} → {}", model.opset(), opset_)};
  if (opset_ != model.opset()) result.rewrites.edits.push_back(convertOpset(model, opset_));
  return result;
}

}  // namespace graft
