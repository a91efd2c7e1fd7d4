#pragma once

#include <QTimer>

#include "core/refute/refute.h"
#include "ui/editor/rule_tab.h"
#include "ui/shell/counterexample.h"
#include "ui/shell/shell.h"

namespace graft::ui {

struct CompileService;

/// Searches for counterexamples to one tab's rules whenever the typing pauses, and marks them in the gutter.
class CounterexampleSearch : public QObject {
 public:
  CounterexampleSearch(Shell& shell, CompileService& compiler, RuleTab& tab);

  /// `file` is the tab's text, without errors; or null, while there is none such. `first` is searched first.
  void follow(std::shared_ptr<const RuleFile> file, const Rule* first = nullptr);
  /// Takes back what it has said.
  void withdraw();

 private:
  void start();
  void show();

  Shell& shell_;
  CompileService& compiler_;
  RuleTab& tab_;
  QTimer pause_;
  std::shared_ptr<const RuleFile> file_;
  /// Its rules that have a rewrite, in the order of the search, each with its fingerprint.
  std::vector<std::pair<const Rule*, std::string>> rules_;
  /// By fingerprint.
  std::map<std::string, SearchResult> results_;
};

}  // namespace graft::ui
