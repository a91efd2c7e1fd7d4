#pragma once

#include "core/history/action.h"
#include "core/rewrite/lowering.h"

namespace graft {

class StepReader;

/// What lowering applies: the user's own rules among the chosen ones, and then the built-in sets for it.
RuleList loweringRules(const Rules& chosen);

/// An action that lowers. A recipe holds only the user's own rules of it.
class LoweringAction : public Action {
 public:
  const RuleList& rules() const override { return rules_; }
  bool mayStopEarly() const override { return true; }

 protected:
  explicit LoweringAction(RuleList rules) : rules_(std::move(rules)) {}
  static RuleList readRules(StepReader& step);
  void writeRules(StepWriter& step) const;
  Lowering lower(Model& model, const Target& target, LoweringScope scope, ActionContext& context) const;

 private:
  RuleList rules_;
};

/// Converts the model to another opset, and first lowers the nodes in the way. Throws if any of those is left.
class ConvertAction : public LoweringAction {
 public:
  explicit ConvertAction(int opset, RuleList rules = loweringRules({}))
      : LoweringAction(std::move(rules)), opset_(opset) {}
  static ActionPtr read(StepReader& step);

  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  int opset() const { return opset_; }

 private:
  int opset_;
};

/// Lowers what it can for the model's target, and leaves the rest. A scope of nodes needs its operator.
class LowerAction : public LoweringAction {
 public:
  LowerAction(LoweringScope scope, RuleList rules) : LoweringAction(std::move(rules)), scope_(scope) {}
  static ActionPtr read(StepReader& step);

  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  int formatVersion() const override { return 2; }

 private:
  LoweringScope scope_;
};

}  // namespace graft
