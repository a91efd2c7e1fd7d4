#pragma once

#include <map>

#include "core/match/site.h"
#include "core/verify/verification.h"

namespace graft {

/// One thing that a user did. It is undone as a whole.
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
};

/// A model with its history. Steps hold edits, not copies. A step that throws leaves everything as it was.
class Workspace {
 public:
  explicit Workspace(Model model) : model_(std::move(model)), originalNodes_(model_.nodeCount()) {}

  const Model& model() const { return model_; }
  /// For work that changes the model and changes it back.
  Model& borrowModel() { return model_; }
  size_t originalNodeCount() const { return originalNodes_; }

  // Each makes a step, which discards those that were undone. They return false where there was nothing to do.
  bool convertOpset(int opset);
  bool applyRules(const Rules& rules, const std::stop_token& stop = {});
  bool applySite(const Rule& rule, const Site& site);

  const std::vector<Step>& steps() const { return steps_; }
  /// How many steps are in effect.
  size_t position() const { return position_; }
  void goTo(size_t position);
  /// Goes to just before one of edits(), and splits its step there if need be.
  void goToEdit(size_t index);
  /// Identifies the state of the model: 0 for the original.
  uint64_t state() const { return position_ == 0 ? 0 : steps_[position_ - 1].serial; }

  /// The edits in effect, oldest first.
  std::vector<Edit*> edits();
  /// How often each rule has been applied in the steps in effect.
  std::map<std::string, size_t> applied() const;
  /// What the last attempt at a step had to say, even if it changed nothing.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Checks the model against the original, and notes the result in the last step.
  Verification verify(const Checker& checker, bool alsoEach = false);
  /// Does that for each step in effect that has no verdict yet.
  void verifyUnchecked(const Checker& checker);

 private:
  bool push(std::string title, std::vector<Edit> edits, size_t nodesBefore, std::vector<std::string> warnings = {});

  Model model_;
  size_t originalNodes_;
  std::vector<Step> steps_;
  size_t position_ = 0;
  uint64_t serials_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace graft
