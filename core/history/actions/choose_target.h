#pragma once

#include "core/history/action.h"
#include "core/ops/target.h"

namespace graft {

class StepReader;

/// Gives the model a target, or with null takes it away. No node changes.
class ChooseTargetAction : public Action {
 public:
  explicit ChooseTargetAction(TargetPtr target) : target_(std::move(target)) {}
  static ActionPtr read(StepReader& step);

  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  const RuleList& rules() const override { return noRules_; }
  bool mayStopEarly() const override { return false; }
  int formatVersion() const override { return 2; }

 private:
  TargetPtr target_;
  RuleList noRules_;
};

}  // namespace graft
