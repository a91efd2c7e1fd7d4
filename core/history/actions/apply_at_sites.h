#pragma once

#include "core/history/action.h"

namespace graft {

class StepReader;

/// Applies one of the rules at each of some sites.
class ApplyAtSitesAction : public Action {
 public:
  ApplyAtSitesAction(RuleList rules, std::vector<ChosenSite> places)
      : rules_(std::move(rules)), places_(std::move(places)) {}
  static ActionPtr read(StepReader& step);

  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  const RuleList& rules() const override { return rules_; }
  bool mayStopEarly() const override { return false; }

 private:
  RuleList rules_;
  std::vector<ChosenSite> places_;
};

}  // namespace graft
