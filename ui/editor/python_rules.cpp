#include "ui/editor/python_rules.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/rules/python_rule.h"
#include "core/session/session.h"
#include "ui/editor/survivor_notes.h"

namespace graft::ui {

PythonRules::PythonRules(Shell& shell, RuleTab& tab)
    : QObject(&tab), shell_(shell), tab_(tab), text_(tab.edit().text()) {
  connect(&shell.document(), &Document::snapshotChanged, this, &PythonRules::count);
  connect(&tab.edit(), &QPlainTextEdit::textChanged, this, [this] {
    if (std::exchange(text_, tab_.edit().text()) != tab_.edit().text()) count();
  });
  connect(&shell.selection(), &Selection::changed, this, [this] {
    const LiveFindings* picked = shell_.selection().findings();
    picked && picked->rule->name != counted_&& has(picked->rule->span) ? count() : showStatus();
  });
  connect(&tab.edit(), &QPlainTextEdit::cursorPositionChanged, this, [this] {
    const Rule* rule = ruleAtCursor();
    const LiveFindings* picked = shell_.selection().findings();
    if (rule && tab_.edit().hasFocus() && (!picked || picked->rule != rule)) shell_.selection().pickRule(rule->name);
    showStatus();
  });
  count();
}

bool PythonRules::has(Span span) const { return span.source->text == text_ && identityOf(*span.source) == tab_.name(); }

Rules PythonRules::rules() const {
  Rules found;
  if (!shell_.document().snapshot()) return found;
  for (const FindingsPtr& findings : shell_.document().snapshot()->findings) {
    if (findings->rule->python && has(findings->rule->span)) found.push_back(findings->rule);
  }
  const LiveFindings* picked = shell_.selection().findings();
  std::ranges::stable_partition(found, [&](const Rule* rule) { return picked && picked->rule->name == rule->name; });
  return found;
}

const Rule* PythonRules::ruleAtCursor() const {
  const size_t offset = tab_.edit().offsetOf(tab_.edit().textCursor());
  const auto isAround = [&](Span span) { return span.begin <= offset && offset <= span.end && has(span); };
  for (const Rule* rule : rules()) {
    if (isAround(rule->span) || isAround(rule->rewriteSpan) || isAround(rule->python->check.value_or(rule->span)))
      return rule;
  }
  return nullptr;
}

void PythonRules::showStatus() {
  const Rule* rule = ruleAtCursor();
  const auto isOutdated = [&](const FindingsPtr& findings) {
    const Span span = findings->rule->span;
    return findings->rule->python && !has(span) && identityOf(*span.source) == tab_.name();
  };
  if (const auto& snapshot = shell_.document().snapshot();
      snapshot && std::ranges::any_of(snapshot->findings, isOutdated)) {
    tab_.setStatus("This text has not been loaded. The sites are those of the one before.", Tone::Near);
    return;
  }
  if (!rule) {
    tab_.setStatus(qt(counted(rules().size(), "chosen rule stands", "chosen rules stand") + " in this file"),
                   Tone::Faint);
    return;
  }
  const LiveFindings* findings = shell_.document().snapshot()->findingsOf(rule->name);
  tab_.setStatus(qt(fmt::format("{}: {}, {}", rule->name, counted(findings->matches.size(), "match", "matches"),
                                counted(findings->openCount(), "near miss", "near misses"))),
                 findings->matches.empty() ? Tone::Faint : Tone::Good);
}

void PythonRules::count() {
  showStatus();
  Rules all = rules();
  // Findings have an owner once they have been searched for. A search that was cancelled may have been one that hangs.
  std::erase_if(all, [&](const Rule* rule) { return !shell_.document().snapshot()->findingsOf(rule->name)->owner; });
  counted_ = all.empty() ? "" : all[0]->name;
  // The snapshot owns the rules.
  const auto work = [all, owner = shell_.document().snapshot()](Session& session, const std::stop_token& stop) {
    std::vector<Survivors> lines;
    for (const Rule* rule : all) append(lines, survivorsOf(session.model(), *rule, stop));
    return lines;
  };
  shell_.document().query(this, Document::Kind::Question, "Counting sites", work,
                          [this, owner = shell_.document().snapshot()](std::vector<Survivors> lines) {
                            std::erase_if(lines, [&](const Survivors& line) { return !has(line.span); });
                            // A line shows one count: that of its outermost call, for the first rule that has it.
                            std::map<int, Survivors> shown;
                            for (const Survivors& line : lines) shown.try_emplace(line.span.line(), line);
                            tab_.edit().setNotes(
                                "sites", mapped(shown, [](const auto& entry) { return noteFor(entry.second); }));
                          });
}

}  // namespace graft::ui
