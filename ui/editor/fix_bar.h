#pragma once

#include "core/authoring/suggestions.h"
#include "ui/editor/live_rules.h"

namespace graft::ui {

/// Under a tab's text: the fixes for the rule at the cursor, or its closest attempt, and what the last fix brought.
class FixBar : public QFrame {
 public:
  /// It adds itself to the tab.
  FixBar(Shell& shell, RuleTab& tab, LiveRules& live);

  /// The first that is on offer, or null.
  const Fix* offer() const { return suggestions_.fixes.empty() ? nullptr : suggestions_.fixes.data(); }
  /// As one step of undo. Throws where the text is no longer the one that the fix was made for.
  void apply(Fix fix);

 private:
  struct Applied {
    /// As the fix left it.
    std::string text;
    QString outcome, warning;
  };

  /// Asks anew if the rule at the cursor, or what was found for it, is another.
  void follow();
  void refill();
  void addRow(const QString& text, Tone tone, const std::vector<QPushButton*>& buttons = {});

  Shell& shell_;
  RuleTab& tab_;
  LiveRules& live_;
  /// What the suggestions are for. The snapshot keeps their spans alive.
  std::shared_ptr<const Snapshot> snapshot_;
  std::string rule_;
  Suggestions suggestions_;
  std::optional<Applied> applied_;
  QWidget* rows_ = nullptr;
};

}  // namespace graft::ui
