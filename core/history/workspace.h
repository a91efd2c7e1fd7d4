#pragma once

#include <map>

#include "core/history/action.h"
#include "core/verify/verification.h"

namespace graft {

/// An action that found nothing to do.
struct IdleAction {
  ActionPtr action;
  std::vector<std::string> warnings;
};

/// One thing that a user did, or a part of it. It is undone as a whole.
struct Step {
  /// "Opset 11 → 14", "hardswish × 24".
  std::string title;
  std::vector<Edit> edits;
  size_t nodesBefore = 0, nodesAfter = 0;
  std::vector<std::string> warnings;
  /// The model after this step against the original, once it has been checked.
  std::optional<Verification> verification;
  /// Tells this step from all others of the workspace, undone and discarded ones included.
  uint64_t serial = 0;

  /// The parts of a step that was split share it.
  ActionPtr action;
  /// Whether the action had more rewrites to make after these.
  bool cutShort = false;
  std::vector<IdleAction> idleAfter;
};

/// A model with its history. Steps hold edits, not copies. A step that throws leaves everything as it was.
class Workspace {
 public:
  explicit Workspace(Model model) : model_(std::move(model)), originalNodes_(model_.nodeCount()) {}

  const Model& model() const { return model_; }
  /// For work that changes the model and changes it back.
  Model& borrowModel() { return model_; }
  size_t originalNodeCount() const { return originalNodes_; }

  /// Gives the file's own nodes of these operators their definitions, and those of all others none. That is no step,
  /// but it changes what is known of the model, and discards the verdicts.
  void declareOperators(std::span<const Op> operators);
  /// How often that has changed anything.
  uint64_t declarations() const { return declarations_; }

  // Each makes a step, which discards those that were undone. They return false where there was nothing to do.
  bool convertOpset(int opset);
  bool applyRules(const Rules& rules, const std::stop_token& stop = {}, size_t mostRewrites = SIZE_MAX);
  bool applySite(const Rule& rule, const Site& site);
  bool perform(const ActionPtr& action, ActionContext& context);

  const std::vector<Step>& steps() const { return steps_; }
  /// What was asked for in vain when so many steps were in effect.
  const std::vector<IdleAction>& idleActionsAt(size_t position) const {
    return position == 0 ? idleAtStart_ : steps_.at(position - 1).idleAfter;
  }
  /// Whether a step is a later part of the one before it.
  bool resumes(size_t step) const { return step > 0 && steps_[step].action == steps_[step - 1].action; }
  /// How many steps are in effect.
  size_t position() const { return position_; }
  void goTo(size_t position);
  /// Afterwards the first `count` edits of all steps, undone ones too, are in effect. Splits a step if need be.
  void goToEdit(size_t count);
  /// The same, but the split lasts only until the next seek: moving through a step leaves at most two parts.
  void seekEdit(size_t count);
  /// How many edits the first `position` steps have.
  size_t editsUpTo(size_t position) const;
  /// Identifies the state of the model: 0 for the original.
  uint64_t state() const { return position_ == 0 ? 0 : steps_[position_ - 1].serial; }

  /// Sets aside the steps from `first` on, and lets `makeSteps` make others. If that throws, they are put back.
  void replaceSteps(size_t first, const std::function<void()>& makeSteps);
  /// Whether the steps that were set aside can come back. They can until another step is made or split.
  bool canRestore() const { return aside_.has_value(); }
  void restore();

  /// The edits in effect, oldest first.
  std::vector<Edit*> edits() { return editsOf(position_); }
  /// How often each rule has been applied in the steps in effect.
  std::map<std::string, size_t> applied() const;
  /// What the last attempt at a step had to say, even if it changed nothing.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Checks the model against the original, and notes the result in the last step.
  Verification verify(const Checker& checker, bool alsoEach = false);
  /// Does that for each step in effect that has no verdict yet.
  void verifyUnchecked(const Checker& checker);
  /// For when the data for checks has changed.
  void forgetVerdicts();
  /// Checks the model after `last` steps against that after `first`, which are fewer.
  Verification verifyBetween(size_t first, size_t last, const Checker& checker);

 private:
  struct Aside {
    size_t first, position;
    std::vector<Step> steps;
  };

  /// `work` changes the model, or throws and leaves it as it was.
  bool addStep(const ActionPtr& action, const std::function<ActionResult()>& work);
  void noteIdle(const ActionPtr& action);
  std::vector<Edit*> editsOf(size_t steps);
  /// Changes the model only: the steps have to be brought in line by splitAt(), which returns whether it split one.
  void moveModelTo(size_t count);
  bool splitAt(size_t count);
  void rejoin();

  Model model_;
  size_t originalNodes_;
  /// The nodes of the file have ids below this.
  size_t originalIds_ = model_.nodeCapacity();
  uint64_t declarations_ = 0;
  std::vector<Step> steps_;
  std::vector<IdleAction> idleAtStart_;
  size_t position_ = 0;
  uint64_t serials_ = 0;
  /// The first part of the step that seekEdit() has split, or 0.
  uint64_t seekSerial_ = 0;
  std::optional<Aside> aside_;
  std::vector<std::string> warnings_;
};

/// Shows a workspace's model as it is after any step, and brings it back to where it was.
class Excursion {
 public:
  explicit Excursion(Workspace& workspace) : workspace_(workspace), home_(workspace.position()) {}
  Excursion(const Excursion&) = delete;
  Excursion& operator=(const Excursion&) = delete;
  ~Excursion() { workspace_.goTo(home_); }  // NOLINT(bugprone-exception-escape): only lack of memory can throw.

  const Model& at(size_t position) {
    workspace_.goTo(position);
    return workspace_.model();
  }

 private:
  Workspace& workspace_;
  size_t home_;
};

}  // namespace graft
