#include "ui/editor/fix_bar.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/session/session.h"

namespace graft::ui {
namespace {

QString outcomeOf(const Fix& fix) {
  if (fix.gained.empty()) return qt(fix.outcome());
  const std::string lost = fix.lost > 0 ? ", and " + counted(fix.lost, "no longer does", "no longer do") : "";
  return qt(counted(fix.gained.size(), "more site matches", "more sites match") + " now" + lost);
}

}  // namespace

FixBar::FixBar(Shell& shell, RuleTab& tab, LiveRules& live) : QFrame(&tab), shell_(shell), tab_(tab), live_(live) {
  setObjectName("fixBar");
  (new QVBoxLayout(this))->setContentsMargins({});
  tab.addUnderText(this);
  hide();
  connect(&live, &LiveRules::followed, this, &FixBar::follow);
  connect(&tab.edit(), &QPlainTextEdit::textChanged, this, &FixBar::follow);
}

void FixBar::follow() {
  const Rule* rule = live_.ruleAtCursor();
  const bool isInForce = rule && live_.isInForce(*rule) && !shell_.document().snapshot()->isPending;
  const std::shared_ptr<const Snapshot> snapshot = isInForce ? shell_.document().snapshot() : nullptr;
  const std::string name = isInForce ? rule->name : "";
  const bool isOutdated = applied_ && applied_->text != tab_.edit().text();
  if (snapshot == snapshot_ && name == rule_ && !isOutdated) return;
  if (isOutdated) applied_.reset();
  // A forecast changes neither the text nor the sites, so the offers hold until the new ones come.
  const bool isForecast = snapshot && snapshot_ && !snapshot_->forecast && snapshot->forecast && name == rule_ &&
                          snapshot->library == snapshot_->library;
  if (!isForecast) suggestions_ = {};
  snapshot_ = snapshot;
  rule_ = name;
  refill();
  if (!snapshot) return;
  const FindingsPtr findings = *std::ranges::find(snapshot->findings, snapshot->findingsOf(name), &FindingsPtr::get);
  if (!findings->matches.empty() && findings->nearMisses.empty()) return;
  shell_.document().query(
      this, Document::Kind::Question, "Looking for fixes",
      [findings, snapshot](Session& session, auto& stop) {
        return session.project().suggestionsFor(*findings, snapshot->forecastIfAny(), stop);
      },
      [this, snapshot, name](const Suggestions& found) {
        if (snapshot != snapshot_ || name != rule_) return;
        suggestions_ = found;
        refill();
      });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it may be one of the suggestions, which the change outdates.
void FixBar::apply(Fix fix) {
  RuleEdit& edit = tab_.edit();
  if (edit.text() != fix.text) fail("the text has changed since this fix was found");
  // Undo puts the cursor where the step began.
  QTextCursor step = edit.cursorAt(fix.edits[0].begin, fix.edits[0].begin);
  step.beginEditBlock();
  for (const TextEdit& change : std::views::reverse(fix.edits))
    edit.cursorAt(change.begin, change.end).insertText(QString::fromStdString(change.text));
  step.endEditBlock();
  edit.goTo(fix.edits[0].begin + fix.edits[0].text.size());
  edit.setFocus();
  applied_ = Applied{edit.text(), outcomeOf(fix), sentence(fix.warning())};
  live_.compileNow();
  live_.pickRule();
  refill();
}

void FixBar::addRow(const QString& text, Tone tone, const std::vector<QPushButton*>& buttons) {
  auto* row = new QHBoxLayout;
  row->addWidget(paragraph(text, tone), 1);
  for (QPushButton* choice : buttons) row->addWidget(choice);
  static_cast<QVBoxLayout*>(rows_->layout())->addLayout(row);
}

void FixBar::refill() {
  // One of the old buttons may be the caller.
  if (QWidget* old = std::exchange(rows_, new QFrame)) {
    old->hide();
    old->deleteLater();
  }
  rows_->setObjectName("heading");
  auto* column = new QVBoxLayout(rows_);
  column->setContentsMargins(10, 4, 10, 4);
  column->setSpacing(2);
  layout()->addWidget(rows_);

  if (applied_) {
    addRow("✓ Fixed: " + applied_->outcome + ".", Tone::Good, {button("Undo the fix", [this] { tab_.edit().undo(); })});
    if (!applied_->warning.isEmpty()) addRow("△ " + applied_->warning + ".", Tone::Near);
  }
  std::vector<CodeView::Emphasis> marks;
  if (const std::optional<ClosestAttempt>& closest = suggestions_.closest) {
    const std::vector<Difference>& differences = closest->site.differences;
    std::string text = differences.empty() ? "" : ": " + differences[0].message;
    if (differences.size() > 1) text += fmt::format(", and {} more", differences.size() - 1);
    if (!closest->note().empty()) text += "; " + closest->note();
    addRow(
        qt("The closest attempt" + text + "."), Tone::Faint,
        {button("Show it", [this, name = rule_, site = closest->site] { shell_.selection().pickSite(name, site); })});
  }
  for (const Fix& fix : suggestions_.fixes) {
    const int line = linesChangedBy(fix.text, fix.edits[0]).number;
    const QString text = qt(fmt::format("Line {}: {}. ", line, fix.title)) + sentence(fix.outcome()) + ".";
    const bool isFirst = &fix == offer();
    QPushButton* take = button("Fix", [this, fix] { apply(fix); }, isFirst);
    if (isFirst) take->setToolTip("Changes the text  (Alt+Return)");
    addRow(text, Tone::Plain, {take});
    if (!fix.warning().empty()) addRow("△ " + sentence(fix.warning()) + ".", Tone::Near);
    for (const TextEdit& change : isFirst ? std::span(fix.edits) : std::span<const TextEdit>())
      marks.push_back({change.begin, std::max(change.end, change.begin + 1), Tone::Near, true, sentence(fix.title)});
  }
  tab_.edit().setEmphases("fixes", marks);
  setVisible(column->count() > 0);
  shell_.refresh();
}

}  // namespace graft::ui
