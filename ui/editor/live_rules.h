#pragma once

#include "core/worker/worker.h"
#include "ui/editor/counterexample_search.h"

namespace graft::ui {

struct ExampleVerdict {
  /// Empty unless it fails.
  std::string failure;
  /// Its rewrite was never run, or showed nothing.
  bool isUndecided = false;
};

/// Where the editor compiles text and runs examples, so that neither waits for the model's engine.
struct CompileService {
  Worker runtime;
  /// By the example's fingerprint. Only the thread uses it.
  std::map<std::string, ExampleVerdict> verdicts;
  std::function<void(const Counterexample&)> openCounterexample;
  /// It ends first.
  EngineThread thread{[](uint64_t) {}};
};

/// Makes the window follow one tab's text: errors, then matches, then the gutter. While the text has errors, all else
/// stays as the last good text left it. For Python it does nothing: see PythonRules.
class LiveRules : public QObject {
  Q_OBJECT

 public:
  /// By file, what the tabs hold and the disk does not.
  using Texts = std::function<std::map<std::string, std::string>()>;

  /// The tab becomes its parent.
  LiveRules(Shell& shell, CompileService& compiler, RuleTab& tab, Texts unsavedTexts);

  /// Null until the present text is compiled.
  const RuleFile* compiled() const;
  /// Null also where the text has errors.
  const Rule* ruleAtCursor() const;
  /// Whether the window's rule of that name is this one, with the present text.
  bool isInForce(const Rule& rule) const;
  /// Makes the window show the rule at the cursor, as soon as it has been matched.
  void pickRule();
  /// Gives the window back the file on disk, if there is one.
  void withdraw(const std::string& name);
  /// For when something that the text imports may have changed.
  void compile();
  /// The same without a thread, so that the window is busy from the moment that a command has changed the text.
  void compileNow();

 Q_SIGNALS:
  void showWanted();
  /// The rule at the cursor, or what the window has found for it, may be another.
  void followed();

 private:
  void take(std::shared_ptr<const RuleFile> file);
  void submit();
  void followSnapshot();
  void countSurvivors();
  void runExamples();
  void showVerdicts(const std::vector<std::optional<ExampleVerdict>>& verdicts);
  void showStatus();
  void report(const QString& part, const std::vector<Diagnostic>& problems);

  Shell& shell_;
  CompileService& compiler_;
  RuleTab& tab_;
  Texts unsavedTexts_;
  CounterexampleSearch search_{shell_, compiler_, tab_};
  QTimer pause_;
  std::shared_ptr<const RuleFile> file_;
  bool isCurrent_ = false, awaitsPick_ = false;
  std::optional<std::string> submitted_;
  /// Why the window would not take a text that is good in itself.
  QString refusal_;
};

}  // namespace graft::ui
