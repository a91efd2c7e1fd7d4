#include "core/history/actions/add_functions.h"

#include "core/history/recipe_json.h"
#include "core/rewrite/add_functions.h"

namespace graft {

void AddFunctionsAction::write(StepWriter& step) const { step["do"] = "functions"; }

ActionResult AddFunctionsAction::perform(Model& model, ActionContext& /*context*/) const {
  return {addFunctions(model), "Operators as functions"};
}

}  // namespace graft
