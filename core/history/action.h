// What a user asked for, in a form that can be stored and done again. Each kind is a file in core/history/actions.
#pragma once

#include <functional>

#include "core/history/rule_list.h"
#include "core/rewrite/driver.h"

namespace graft {

class StepWriter;

/// One site of one rule. The names are printable().
struct ChosenSite {
  std::string rule, node, scope;
  /// The nodes of the match, which tell it from others with the same root. May be empty.
  std::vector<std::string> nodes;

  /// "`hardswish` at y", "`gelu` at y in f".
  std::string text() const;
};

/// A site that was chosen once, and is not there now.
struct GoneSite {
  /// Counted from 1.
  size_t step;
  ChosenSite place;
  std::string reason;
};

/// What an action is given besides the model.
struct ActionContext {
  std::function<Rules(const RuleList&)> compile;
  std::stop_token stop;
  /// For an action that mayStopEarly().
  size_t mostRewrites = SIZE_MAX;
  /// The step's, for messages.
  size_t number = 0;
  std::vector<GoneSite> gone;
};

struct ActionResult {
  Rewrites rewrites;
  /// If it is empty, the step is named after its rules.
  std::string title;
};

/// It never changes, and holds no ids.
class Action {
 public:
  Action() = default;
  Action(const Action&) = delete;
  Action& operator=(const Action&) = delete;
  virtual ~Action() = default;

  /// Changes the model, or throws and leaves it as it was.
  virtual ActionResult perform(Model& model, ActionContext& context) const = 0;
  /// Its fields in a recipe. readAction() in recipe_reader.cpp knows who reads them.
  virtual void write(StepWriter& step) const = 0;
  /// Those that it applies, if any.
  virtual const RuleList& rules() const = 0;
  /// Whether a count of rewrites is enough to repeat a part of it.
  virtual bool mayStopEarly() const = 0;
  /// The first version of the recipe format that has it.
  virtual int formatVersion() const { return 1; }
};
using ActionPtr = std::shared_ptr<const Action>;

}  // namespace graft
