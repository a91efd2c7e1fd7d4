#include "ui/editor/live_rules.h"

#include "core/authoring/survival.h"
#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/report/json_tests.h"
#include "core/session/session.h"
#include "core/verify/examples.h"
#include "core/worker/operator_libraries.h"
#include "ui/editor/survivor_notes.h"
#include "ui/shell/problems_panel.h"
#include "ui/shell/tall_panel.h"

namespace graft::ui {
namespace {

using Kind = EngineThread::Kind;

std::vector<std::pair<const Rule*, const Example*>> examplesOf(const RuleFile& file) {
  std::vector<std::pair<const Rule*, const Example*>> all;
  for (const Rule* rule : file.rules()) {
    for (const Example& example : rule->examples) all.emplace_back(rule, &example);
  }
  return all;
}

ExampleVerdict verdictOn(const Rule& rule, const Example& example, const Checker& checker) {
  try {
    const ExampleResult result = runExample(rule, example, checker);
    return {result.failure, statusOf(rule, result) == TestStatus::Undecided};
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

/// The choice with this file in it, unless its rules are there in some way already.
RuleChoice choiceWith(const Session& session, const std::string& file) {
  RuleChoice choice = session.choice();
  const auto isIt = [&](const std::string& item) { return identityOf({item}) == file; };
  if (std::ranges::none_of(choice.rules, isIt) && !contains(session.library()->files(), Path(file)))
    choice.prefer(file);
  return choice;
}

}  // namespace

LiveRules::LiveRules(Shell& shell, CompileService& compiler, RuleTab& tab, Texts unsavedTexts)
    : QObject(&tab), shell_(shell), compiler_(compiler), tab_(tab), unsavedTexts_(std::move(unsavedTexts)) {
  // Long enough to join the changes of one key or one paste, and too short to notice.
  constexpr int pauseMilliseconds = 15;
  pause_.setSingleShot(true);
  pause_.setInterval(pauseMilliseconds);
  connect(&pause_, &QTimer::timeout, this, &LiveRules::compile);
  connect(&tab.edit(), &QPlainTextEdit::textChanged, this, [this] {
    // Colouring counts as a change too.
    if (isCurrent_ && file_->text() == tab_.edit().text()) return;
    isCurrent_ = false;
    search_.follow(nullptr);
    pause_.start();
  });
  connect(&tab.edit(), &QPlainTextEdit::cursorPositionChanged, this, [this] {
    if (tab_.edit().hasFocus()) pickRule();
    showStatus();
  });
  connect(&tab, &RuleTab::renamed, this, [this](const std::string& oldName) {
    withdraw(oldName);
    compileNow();
  });
  connect(&shell.document(), &Document::snapshotChanged, this, &LiveRules::followSnapshot);
  connect(&shell.document(), &Document::forecastChanged, this, &LiveRules::showStatus);
  compileNow();
}

const RuleFile* LiveRules::compiled() const { return isCurrent_ ? file_.get() : nullptr; }

const Rule* LiveRules::ruleAtCursor() const {
  return compiled() && !file_->hasErrors() ? file_->ruleAt(tab_.edit().offsetOf(tab_.edit().textCursor())) : nullptr;
}

void LiveRules::compileNow() {
  if (tab_.isPython()) return;
  pause_.stop();
  take(std::make_shared<const RuleFile>(tab_.source(), unsavedTexts_()));
}

void LiveRules::compile() {
  if (tab_.isPython()) return;
  const auto job = [document = &shell_.document(), self = QPointer(this), source = tab_.source(),
                    texts = unsavedTexts_()](auto&) {
    document->onWindowThread([self, file = std::make_shared<const RuleFile>(source, texts)] {
      if (self) self->take(file);
    });
  };
  compiler_.thread.post(Kind::Details, job, tab_.name());
}

void LiveRules::take(std::shared_ptr<const RuleFile> file) {
  if (file->text() != tab_.edit().text()) return;
  file_ = std::move(file);
  isCurrent_ = true;
  tab_.edit().setCompiled(file_);
  tab_.edit().setNotesStale(file_->hasErrors());
  // The warnings of a good text are listed with those of all chosen rules.
  report("errors", file_->hasErrors() ? file_->diagnostics() : std::vector<Diagnostic>());
  if (!file_->hasErrors()) {
    if (tab_.isBuiltIn() || submitted_ == file_->text()) {
      followSnapshot();
    } else {
      submit();
    }
    runExamples();
    // Those were searched at length before they came with Graft.
    if (!tab_.isBuiltIn()) search_.follow(file_, ruleAtCursor());
  }
  showStatus();
}

void LiveRules::submit() {
  submitted_ = file_->text();
  Document* document = &shell_.document();
  document->command("Reading rules", [document, self = QPointer(this), name = tab_.name(), text = file_->text()](
                                         Session& session, auto&) {
    QString refusal;
    try {
      session.setRuleText(name, text, choiceWith(session, name));
    } catch (const Error& error) {
      refusal = sentence(error.what());  // Not a dialog: that would come with every key.
    }
    document->onWindowThread([self, refusal] {
      if (!self) return;
      self->refusal_ = refusal;
      if (!refusal.isEmpty()) self->submitted_.reset();
      self->showStatus();
    });
  });
}

void LiveRules::withdraw(const std::string& name) {
  report("errors", {});
  report("examples", {});
  search_.withdraw();
  if (!std::exchange(submitted_, std::nullopt)) return;
  shell_.document().command("Reading rules", [name](Session& session, auto&) {
    try {
      session.setRuleText(name, std::nullopt);
    } catch (const Error&) {
      // The file is missing or has errors, so its rules go with the tab.
      RuleChoice choice = session.choice();
      std::erase_if(choice.rules, [&](const std::string& item) { return identityOf({item}) == name; });
      session.setRuleText(name, std::nullopt, std::move(choice));
    }
  });
}

bool LiveRules::isInForce(const Rule& rule) const {
  const auto& snapshot = shell_.document().snapshot();
  const auto* findings = snapshot ? snapshot->findingsOf(rule.name) : nullptr;
  return findings && findings->rule->span.source->text == file_->text();
}

void LiveRules::pickRule() {
  const Rule* rule = ruleAtCursor();
  awaitsPick_ = !compiled() || file_->hasErrors() || (rule && !isInForce(*rule));
  const auto* picked = shell_.selection().findings();
  if (rule && !awaitsPick_ && (!picked || picked->rule->name != rule->name)) shell_.selection().pickRule(rule->name);
}

void LiveRules::followSnapshot() {
  if (!compiled() || file_->hasErrors()) return;
  if (awaitsPick_ && isInFront(tab_)) pickRule();
  showStatus();
  countSurvivors();
}

void LiveRules::countSurvivors() {
  const auto count = [file = file_](Session& session, const std::stop_token& stop) {
    std::vector<Survivors> lines;
    for (const Rule* rule : file->rules()) append(lines, survivorsOf(session.model(), *rule, stop));
    return lines;
  };
  shell_.document().query(this, Kind::Question, "Counting sites", count,
                          [this, file = file_](const std::vector<Survivors>& lines) {
                            if (compiled() == file.get()) tab_.edit().setNotes("sites", mapped(lines, noteFor));
                          });
}

void LiveRules::runExamples() {
  const Rule* first = ruleAtCursor();
  const auto job = [document = &shell_.document(), compiler = &compiler_, self = QPointer(this), file = file_,
                    first](const std::stop_token& stop) {
    const auto examples = examplesOf(*file);
    const std::string libraries = fingerprintOfLibraries();
    const auto keys =
        mapped(examples, [&](const auto& item) { return file->fingerprintOf(*item.first, *item.second) + libraries; });
    const auto publish = [&] {
      auto verdicts = mapped(keys, [&](const std::string& key) {
        const auto found = compiler->verdicts.find(key);
        return found == compiler->verdicts.end() ? std::nullopt : std::optional(found->second);
      });
      document->onWindowThread([self, file, verdicts = std::move(verdicts)] {
        if (self && self->compiled() == file.get()) self->showVerdicts(verdicts);
      });
    };
    constexpr size_t mostRemembered = 5000;
    if (compiler->verdicts.size() > mostRemembered) compiler->verdicts.clear();
    publish();
    for (const bool urgent : {true, false}) {
      for (size_t i = 0; i < examples.size(); ++i) {
        const auto [rule, example] = examples[i];
        if ((rule == first) != urgent || compiler->verdicts.contains(keys[i])) continue;
        ExampleVerdict verdict = verdictOn(*rule, *example, {compiler->runtime, {}, stop});
        throwIfStopped(stop);
        compiler->verdicts[keys[i]] = std::move(verdict);
        publish();
      }
    }
  };
  compiler_.thread.post(Kind::Question, job, tab_.name());
}

void LiveRules::showVerdicts(const std::vector<std::optional<ExampleVerdict>>& verdicts) {
  const auto examples = examplesOf(*file_);
  std::vector<CodeView::Note> notes;
  std::vector<Diagnostic> problems;
  for (size_t i = 0; i < examples.size(); ++i) {
    const Example& example = *examples[i].second;
    if (!verdicts[i]) {
      notes.push_back({example.span.begin, "…", "It is being tried."});
    } else if (verdicts[i]->isUndecided) {
      notes.push_back({example.span.begin, "?", "It matches, but its rewrite was not run, or its results show nothing.",
                       Tone::Near});
    } else if (verdicts[i]->failure.empty()) {
      notes.push_back({example.span.begin, "✓",
                       example.shouldMatch
                           ? "It matches at every opset that can express it, and a rewrite keeps its results."
                           : "It matches at no opset.",
                       Tone::Good});
    } else {
      notes.push_back({example.span.begin, "✗", sentence(verdicts[i]->failure), Tone::Bad});
      problems.push_back({Diagnostic::Severity::Error, example.span,
                          fmt::format("this {} fails: {}", example.span.text(), verdicts[i]->failure)});
    }
  }
  tab_.edit().setNotes("verdicts", notes);
  report("examples", problems);
}

void LiveRules::showStatus() {
  Q_EMIT followed();
  if (!compiled()) return;
  const Rule* rule = ruleAtCursor();
  if (file_->hasErrors()) {
    const std::vector<Diagnostic> all = file_->diagnostics();
    const Diagnostic& first = *std::ranges::find(all, Diagnostic::Severity::Error, &Diagnostic::severity);
    const std::string file = file_->has(first.span) ? "" : " of " + Path(first.span.source->name).filename().string();
    tab_.setStatus(qt(fmt::format("✗ Line {}{}: {}.{}", first.span.line(), file, first.message,
                                  submitted_ ? " The window shows the last good text." : "")),
                   Tone::Bad);
  } else if (!refusal_.isEmpty()) {
    tab_.setStatus("✗ " + refusal_.simplified(), Tone::Bad);
  } else if (rule && isInForce(*rule)) {
    const auto* findings = shell_.document().snapshot()->findingsOf(rule->name);
    tab_.setStatus(qt(fmt::format("{}: {}, {}", rule->name, counted(findings->matches.size(), "match", "matches"),
                                  counted(findings->openCount(), "near miss", "near misses"))),
                   findings->matches.empty() ? Tone::Faint : Tone::Good);
  } else if (!rule || tab_.isBuiltIn()) {
    tab_.setStatus(qt(rule ? rule->name + " is not among the chosen rules" : counted(file_->rules().size(), "rule")),
                   Tone::Faint);
  }
}

void LiveRules::report(const QString& part, const std::vector<Diagnostic>& problems) {
  const auto entryFor = [&](const Diagnostic& problem) -> ProblemsPanel::Problem {
    const std::string text = fmt::format("{}:{}:{}: {}", Path(problem.span.source->name).filename().string(),
                                         problem.span.line(), problem.span.column(), problem.message);
    const std::optional<size_t> offset = file_->has(problem.span) ? std::optional(problem.span.begin) : std::nullopt;
    return {qt(text), problem.severity == Diagnostic::Severity::Error, [self = QPointer(this), offset] {
              if (!self) return;
              Q_EMIT self->showWanted();
              if (offset) self->tab_.edit().goTo(*offset);
            }};
  };
  shell_.problems().report(qt(fmt::format("editor {} ", fmt::ptr(this))) + part, mapped(problems, entryFor));
}

}  // namespace graft::ui
