#include "ui/editor/preview_pane.h"

#include "core/authoring/before_and_after.h"
#include "core/base/text.h"
#include "core/session/session.h"
#include "ui/shell/mismatch_view.h"
#include "ui/shell/tall_panel.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

struct Drawn {
  BeforeAndAfter sides;
  std::shared_ptr<const Drawing> before, after;
  std::string failure;
};

Drawn draw(Session& session, const std::string& rule, const Site& site, const std::stop_token& stop) {
  Drawn drawn;
  try {
    drawn.sides = session.project().beforeAndAfter(session.rule(rule), site, stop);
  } catch (const Error& error) {
    return {.failure = error.what()};
  }
  const auto laidOut = [](const Picture& picture) {
    return picture.boxes.empty() ? nullptr : std::make_shared<const Drawing>(layOut(picture));
  };
  drawn.before = laidOut(drawn.sides.before.picture);
  drawn.after = laidOut(drawn.sides.after.picture);
  return drawn;
}

}  // namespace

PreviewPane::PreviewPane(Document& document, Selection& selection, Requests* requests)
    : document_(document), selection_(selection) {
  setObjectName("preview");
  before_.view->setObjectName("before");
  after_.view->setObjectName("after");
  verdict_->setObjectName("previewVerdict");
  place_->setFont(textFont(13, true));
  apply_ = button("Apply this one", [this] { document_.applySite(selection_.findings()->rule->name, *shownSite()); });
  values_ = button(
      "Values", [this, requests] { Q_EMIT requests->valuesWanted(selection_.findings()->rule->name, *shownSite()); });
  values_->setToolTip("Runs the model, and shows this site's values before and after.");

  auto* head = new QHBoxLayout;
  head->setContentsMargins(10, 4, 10, 0);
  head->addWidget(place_, 1);
  head->addWidget(values_);
  head->addWidget(apply_);
  if (!requests) values_->hide();
  sides_->setSpacing(4);
  for (const auto& [side, column] : {std::pair(&before_, 0), std::pair(&after_, 1)}) {
    side->heading->setAlignment(Qt::AlignCenter);
    setTone(side->heading, Tone::Faint);
    side->view->setMinimumSize(60, 20);
    sides_->addWidget(side->heading, 0, column);
    sides_->addWidget(side->view, 1, column);
    sides_->setColumnStretch(column, 1);
  }
  sides_->setRowStretch(1, 1);
  verdict_->setContentsMargins(10, 0, 10, 4);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  column->addLayout(head);
  column->addLayout(sides_, 1);
  column->addWidget(verdict_);
  connect(&selection, &Selection::changed, this, &PreviewPane::refresh);
}

const Site* PreviewPane::shownSite() const {
  const auto* findings = selection_.findings();
  if (!findings || !findings->rule->changesModel()) return nullptr;
  if (const Site* site = selection_.site()) return site->differences.empty() ? site : nullptr;
  return findings->matches.empty() ? nullptr : &findings->matches[0];
}

void PreviewPane::showNumbers(QWidget* numbers) {
  delete std::exchange(numbers_, numbers);
  sides_->setColumnStretch(2, numbers ? 2 : 0);
  if (!numbers) return;
  numbers->setContentsMargins(6, 0, 10, 0);
  sides_->addWidget(numbers, 0, 2, 2, 1);
}

void PreviewPane::showNothing(const QString& why, Tone tone) {
  showNumbers(nullptr);
  for (const Side* side : {&before_, &after_}) {
    side->view->setHint({});
    side->view->setDrawing(nullptr);
  }
  before_.heading->setText("Before");
  after_.heading->setText("After");
  verdict_->setText(why);
  setTone(verdict_, tone);
}

void PreviewPane::refresh() {
  const Site* site = shownSite();
  const auto* findings = selection_.findings();
  apply_->setEnabled(site && document_.isWhole());
  values_->setEnabled(apply_->isEnabled());
  ++asked_;
  if (!isInFront(*parentWidget())) return;
  place_->setText(site ? qt(findings->rule->name + " at " + site->name) : "Preview");
  if (!site) {
    const Site* miss =
        selection_.site() || !findings || findings->nearMisses.empty() ? selection_.site() : &findings->nearMisses[0];
    showNothing(!findings                         ? "Pick a rule, or put the cursor in one."
                : !findings->rule->changesModel() ? "This rule is a search. Give it a rewrite to see what that does."
                : miss ? qt(fmt::format("△ No match at {}: {}.", miss->name, miss->differences[0].message))
                       : "This rule matches nowhere.",
                findings && findings->rule->changesModel() && miss ? Tone::Near : Tone::Faint);
    return;
  }
  verdict_->setText("Checking this rewrite…");
  setTone(verdict_, Tone::Faint);
  const auto work = [rule = findings->rule->name, site = *site](Session& session, auto& stop) {
    return draw(session, rule, site, stop);
  };
  document_.query(
      this, Document::Kind::Question, "Checking the rewrite", work, [this, asked = asked_](const Drawn& drawn) {
        if (asked != asked_) return;
        if (!drawn.failure.empty()) {
          showNothing(qt("✗ The rewrite cannot be made: " + drawn.failure), Tone::Bad);
          return;
        }
        before_.view->setDrawing(drawn.before);
        before_.view->setMarks(drawn.sides.before.marks);
        before_.heading->setText(qt("Before: " + counted(drawn.sides.before.changed, "node goes", "nodes go")));
        after_.view->setHint("No node is left.");
        after_.view->setDrawing(drawn.after);
        after_.view->setMarks(drawn.sides.after.marks);
        after_.heading->setText(qt("After: " + counted(drawn.sides.after.changed, "new node")));
        const Verification& check = drawn.sides.verification;
        verdict_->setText(rewriteVerdictOf(check));
        setTone(verdict_, toneOf(check));
        showNumbers(check.mismatch ? mismatchView(check) : nullptr);
      });
}

}  // namespace graft::ui
