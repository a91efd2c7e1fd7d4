#pragma once

#include "core/history/action.h"

namespace graft {

class StepReader;

/// Applies rules until nothing matches.
class ApplyAllAction : public Action {
 public:
  explicit ApplyAllAction(RuleList rules) : rules_(std::move(rules)) {}
  static ActionPtr read(StepReader& step);

  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  const RuleList& rules() const override { return rules_; }
  bool mayStopEarly() const override { return true; }

 private:
  RuleList rules_;
};

}  // namespace graft
