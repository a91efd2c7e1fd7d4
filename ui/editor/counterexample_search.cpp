#include "ui/editor/counterexample_search.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/worker/operator_libraries.h"
#include "ui/editor/live_rules.h"
#include "ui/shell/problems_panel.h"

namespace graft::ui {
namespace {

/// Equal for two rules whose searches come out the same, wherever in a file they stand.
std::string fingerprintOf(const RuleFile& file, const Rule& rule) {
  const std::vector<const Rule*>& all = file.rules();
  const auto next = std::ranges::find(all, &rule) + 1;
  const size_t end = next == all.end() ? std::string::npos : (*next)->span.begin;
  return file.text().substr(rule.span.begin, end - rule.span.begin) + file.fingerprintOfDefinitions() +
         fingerprintOfLibraries();
}

CodeView::Note noteOn(const Rule& rule, const SearchResult& result) {
  const size_t offset = rule.nameSpan.begin;
  if (!result.counterexample.empty())
    return {offset, "✗", qt("A counterexample: " + result.failure + ".\nClick to open it."), Tone::Bad};
  if (result.ran == 0)
    return {offset, "?", "The search for counterexamples could run no graph that matches. An example would help it.",
            Tone::Near};
  std::string tip = fmt::format("No counterexample among {}.", counted(result.ran, "graph"));
  for (const RulePart& part : result.unreached) tip += "\nNot reached: " + part.text;
  return {offset, "✓", qt(tip), result.unreached.empty() ? Tone::Good : Tone::Near};
}

}  // namespace

CounterexampleSearch::CounterexampleSearch(Shell& shell, CompileService& compiler, RuleTab& tab)
    : shell_(shell), compiler_(compiler), tab_(tab) {
  pause_.setSingleShot(true);
  pause_.setInterval(std::chrono::milliseconds(800));
  connect(&pause_, &QTimer::timeout, this, &CounterexampleSearch::start);
}

void CounterexampleSearch::follow(std::shared_ptr<const RuleFile> file, const Rule* first) {
  pause_.stop();
  file_ = std::move(file);
  rules_.clear();
  if (!file_) return;
  std::map<std::string, SearchResult> kept;
  for (const Rule* rule : file_->rules()) {
    if (!rule->hasRewrite || rule->isPass) continue;
    const auto added =
        rules_.emplace(rule == first ? rules_.begin() : rules_.end(), rule, fingerprintOf(*file_, *rule));
    kept.insert(results_.extract(added->second));
  }
  results_ = std::move(kept);
  show();
  pause_.start();
}

void CounterexampleSearch::withdraw() {
  follow(nullptr);
  start();
  show();
}

// Even with nothing to do it posts its job, which ends the one before.
void CounterexampleSearch::start() {
  auto open = std::make_shared<decltype(rules_)>(rules_);
  std::erase_if(*open, [&](const auto& item) { return results_.contains(item.second); });
  // When it gives way and starts again, it goes on with the rules that are left.
  const auto job = [document = &shell_.document(), runtime = &compiler_.runtime, self = QPointer(this), file = file_,
                    open](const std::stop_token& stop) {
    for (; !open->empty(); open->erase(open->begin())) {
      SearchResult result;
      try {
        result = searchForCounterexample(*open->front().first, {*runtime, {}, stop});
      } catch (const Cancelled&) {
        throw;
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it shows as a search that ran nothing.
      }
      throwIfStopped(stop);
      document->onWindowThread([self, key = open->front().second, result = std::move(result)] {
        if (!self) return;
        self->results_[key] = result;
        if (self->file_) self->show();
      });
    }
  };
  compiler_.thread.post(EngineThread::Kind::Check, job, fmt::format("search {}", fmt::ptr(this)));
}

void CounterexampleSearch::show() {
  std::vector<CodeView::Note> notes;
  std::vector<ProblemsPanel::Problem> problems;
  for (const auto& [rule, key] : rules_) {
    const auto found = results_.find(key);
    if (found == results_.end()) {
      notes.push_back({rule->nameSpan.begin, "…", "Searching for a counterexample."});
      continue;
    }
    const SearchResult& result = found->second;
    CodeView::Note& note = notes.emplace_back(noteOn(*rule, result));
    if (result.counterexample.empty()) continue;
    note.open = [compiler = &compiler_, shown = Counterexample{rule->name, tab_.name(), file_->text(), result.failure,
                                                               result.counterexample, result.model}] {
      compiler->openCounterexample(shown);
    };
    problems.push_back({qt(fmt::format("{}:{}: `{}` has a counterexample: {}", Path(tab_.name()).filename().string(),
                                       rule->nameSpan.line(), rule->name, result.failure)),
                        true, note.open});
  }
  tab_.edit().setNotes("search", notes);
  shell_.problems().report(qt(fmt::format("editor {} search", fmt::ptr(this))), std::move(problems));
}

}  // namespace graft::ui
