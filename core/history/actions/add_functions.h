#pragma once

#include "core/history/action.h"

namespace graft {

/// Makes the bodies of declared operators the model's functions.
class AddFunctionsAction : public Action {
 public:
  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  const RuleList& rules() const override { return noRules_; }
  bool mayStopEarly() const override { return false; }
  int formatVersion() const override { return 2; }

 private:
  RuleList noRules_;
};

}  // namespace graft
