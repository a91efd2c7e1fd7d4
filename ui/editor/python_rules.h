#pragma once

#include "ui/editor/rule_tab.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// Shows in a tab of Python what the chosen rules that stand there find. It runs no code that is not chosen already.
class PythonRules : public QObject {
  Q_OBJECT

 public:
  /// The tab becomes its parent.
  PythonRules(Shell& shell, RuleTab& tab);

  /// Several rules may share a function. Then it is the picked one, or else the first. Null if the cursor is in none.
  const Rule* ruleAtCursor() const;

 private:
  /// Whether it lies in the tab's present text.
  bool has(Span span) const;
  /// Valid while the snapshot is the window's.
  Rules rules() const;
  void showStatus();
  void count();

  Shell& shell_;
  RuleTab& tab_;
  std::string text_;
  /// The rule whose counts the shared lines have.
  std::string counted_;
};

}  // namespace graft::ui
