#pragma once

#include "core/edits/model_edit.h"
#include "core/history/action.h"

namespace graft {

class StepReader;

/// Makes one edit of core/edits.
class EditAction : public Action {
 public:
  explicit EditAction(ModelEdit edit) : edit_(std::move(edit)) {}
  /// Null where `do` names no edit.
  static ActionPtr read(StepReader& step);

  ActionResult perform(Model& model, ActionContext& context) const override;
  void write(StepWriter& step) const override;
  const RuleList& rules() const override { return noRules_; }
  bool mayStopEarly() const override { return false; }
  int formatVersion() const override { return 2; }

  const ModelEdit& edit() const { return edit_; }

 private:
  ModelEdit edit_;
  RuleList noRules_;
};

}  // namespace graft
