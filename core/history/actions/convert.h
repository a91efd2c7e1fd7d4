#pragma once

#include "core/history/action.h"

namespace graft {

class StepReader;

/// Converts the model to another opset.
class ConvertAction : public Action {
 public:
  explicit ConvertAction(int opset) : opset_(opset) {}
  static ActionPtr read(StepReader& step);

  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  const RuleList& rules() const override { return noRules_; }
  bool mayStopEarly() const override { return false; }

 private:
  int opset_;
  RuleList noRules_;
};

}  // namespace graft
