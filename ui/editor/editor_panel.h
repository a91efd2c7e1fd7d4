#pragma once

#include <QStackedWidget>
#include <QTabWidget>

#include "ui/editor/fix_bar.h"
#include "ui/shell/breakpoint_store.h"
#include "ui/shell/requests.h"

namespace graft::ui {

/// The open rule files, beside a preview. The rules of an open file are in force, saved or not.
class EditorPanel : public QWidget {
 public:
  /// It adds itself to the shell.
  EditorPanel(Shell& shell, BreakpointStore& breakpoints, Requests& requests);
  ~EditorPanel() override;

  /// Null where none is open.
  RuleTab* currentTab() const { return static_cast<RuleTab*>(tabs_->currentWidget()); }
  std::vector<RuleTab*> allTabs() const;
  LiveRules& liveRulesOf(const RuleTab& tab) const { return *live_.at(&tab); }
  FixBar& fixBarOf(const RuleTab& tab) const { return *fixBars_.at(&tab); }

  // These bring the panel and the tab to the front. They throw where a file cannot be read.
  RuleTab& open(const Path& path);
  RuleTab& open(const Source& source);
  RuleTab& openNew();
  /// `my_rules.graft` beside the settings.
  RuleTab& openMyRules();
  /// The current tab if it can be changed, and else that.
  RuleTab& openWritable();
  /// With `text` as an unsaved change of whatever the file holds. It does not throw.
  void openWithText(const Path& path, bool isUntitled, const std::string& text);
  void bringUp();

  /// For a file that the user has picked. If it is Python, that is their word for running it.
  void openChosen(const Path& path);
  void chooseFile();
  /// Each returns false where the user has called it off, or it has failed.
  bool save(RuleTab& tab, bool asksForName);
  bool mayClose();

  /// Shows the error that `action` throws, if it does.
  void attempt(const std::function<void()>& action);
  /// What the button of a tab that cannot be changed does.
  std::function<void(RuleTab&)> onCopy;
  void openCounterexamplesWith(std::function<void(const Counterexample&)> open) {
    compiler_.openCounterexample = std::move(open);
  }

 private:
  RuleTab& add(const Source& source, bool isUntitled);
  RuleTab& show(RuleTab& tab);
  RuleTab* tabOf(const std::string& name) const;
  bool mayClose(RuleTab& tab);
  void close(RuleTab& tab);
  QWidget* makeWelcome();
  std::map<std::string, std::string> unsavedTexts() const;

  Shell& shell_;
  BreakpointStore& breakpoints_;
  /// Each belongs to its tab.
  std::map<const RuleTab*, LiveRules*> live_;
  std::map<const RuleTab*, FixBar*> fixBars_;
  CompileService compiler_;
  QTabWidget* tabs_ = new QTabWidget;
  QStackedWidget* pages_ = new QStackedWidget;
};

}  // namespace graft::ui
