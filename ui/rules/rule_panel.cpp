#include "ui/rules/rule_panel.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>

#include "ui/rules/cards.h"
#include "ui/rules/chosen_sets.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

QWidget* headed(QWidget* title, QWidget* extra, std::initializer_list<QWidget*> body) {
  auto* bar = new QFrame;
  bar->setObjectName("heading");
  bar->setFixedHeight(34);
  title->setFont(textFont(13, true));
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(14, 0, 10, 0);
  row->addWidget(title, 1);
  if (extra) row->addWidget(extra);
  auto* whole = new QWidget;
  whole->setObjectName("page");
  auto* column = new QVBoxLayout(whole);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(bar);
  for (QWidget* part : body) column->addWidget(part);
  return whole;
}

int widthOfCounts(const QAbstractItemModel& model, int column, const QModelIndex& parent = {}) {
  constexpr int padding = 10;
  int widest = 0;
  for (int row = 0; row < model.rowCount(parent); ++row) {
    widest = std::max(
        {widest,
         QFontMetrics(textFont(13, true)).horizontalAdvance(model.index(row, column, parent).data().toString()) +
             padding,
         widthOfCounts(model, column, model.index(row, 0, parent))});
  }
  return widest;
}

}  // namespace

RulePanel::RulePanel(Document& document, Selection& selection)
    : QSplitter(Qt::Vertical),
      document_(document),
      selection_(selection),
      rules_([&document](const std::string& rule, bool on) { document.switchRule(rule, on); }),
      ruleView_(listOf(rules_, "rules")),
      siteView_(listOf(sites_, "sites")),
      sets_(new ChosenSets(document)),
      withIdle_(new QCheckBox("Show all")),
      heading_(new ElidedLabel("Sites")),
      forecast_(new ElidedLabel),
      hint_(paragraph({}, Tone::Faint)) {
  withIdle_->setToolTip("Also list the built-in rules that find nothing in this model.");
  // The switches take the room that the names need.
  ruleView_->setIndentation(0);
  ruleView_->setItemsExpandable(false);
  ruleView_->setStyleSheet("QTreeView { padding-left: 8px; }");
  ruleView_->setTextElideMode(Qt::ElideMiddle);
  siteView_->setHeaderHidden(true);
  hint_->setContentsMargins(14, 12, 14, 0);
  forecast_->setObjectName("forecast");
  forecast_->setContentsMargins(14, 4, 10, 8);
  forecast_->setToolTip("Shows what Apply all would leave.");
  forecast_->onClick([this] { Q_EMIT selection_.overviewWanted(); });
  QWidget* rules = headed(new ElidedLabel("With sites"), withIdle_, {ruleView_});
  QWidget* upper = headed(new ElidedLabel("Sets"), link("More…", [this] { chooseRules(*window(), document_); }),
                          {sets_, forecast_, rules});
  qobject_cast<QBoxLayout*>(upper->layout())->setStretchFactor(rules, 1);
  addWidget(upper);
  addWidget(headed(heading_, nullptr, {hint_, siteView_}));
  setHandleWidth(1);
  setChildrenCollapsible(false);
  setSizes({660, 340});
  widget(1)->hide();

  connect(&document, &Document::snapshotChanged, this, &RulePanel::showRules);
  connect(&document, &Document::forecastChanged, this, &RulePanel::showRules);
  connect(withIdle_, &QCheckBox::toggled, this, &RulePanel::showRules);
  connect(&selection, &Selection::changed, this, &RulePanel::followSelection);
  connect(ruleView_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& picked) {
            const LiveFindings* findings =
                picked.isEmpty() ? nullptr : rules_.findingsAt(GroupedModel::placeOf(picked.indexes()[0]));
            if (following_ || !findings || !document_.snapshot()->findingsOf(findings->rule->name)) return;
            selection_.pickRule(findings->rule->name);
            if (const Site* first = sites_.siteAt({sites_.rowCount() > 0 ? 0 : -1}))
              selection_.pickSite(findings->rule->name, *first);
          });
  connect(
      siteView_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& picked) {
        if (following_ || picked.isEmpty()) return;
        const QScopedValueRollback guard(following_, true);
        selection_.pickSite(sites_.findings()->rule->name, *sites_.siteAt(GroupedModel::placeOf(picked.indexes()[0])));
      });
}

void RulePanel::resizeEvent(QResizeEvent* event) {
  // Above the debugger on a small screen, the sets would leave no row for a rule. "More…" still leads to them.
  constexpr int lowest = 340;
  sets_->setVisible(height() >= lowest);
  QSplitter::resizeEvent(event);
}

void RulePanel::showRules() {
  if (!document_.snapshot()) return;
  const QScopedValueRollback guard(following_, true);
  const std::optional<Forecast>& forecast = document_.snapshot()->forecast;
  forecast_->setText(forecast ? qt(forecast->headline()) : "Apply all: …");
  const int scrolled = ruleView_->verticalScrollBar()->value();
  rules_.show(document_.snapshot(), withIdle_->isChecked());
  ruleView_->expandAll();
  ruleView_->setColumnHidden(3, document_.snapshot()->applied.empty());
  for (int column = 1; column < rules_.columnCount(); ++column)
    ruleView_->header()->resizeSection(column, std::max(column == 1 ? 42 : 35, widthOfCounts(rules_, column)));
  ruleView_->verticalScrollBar()->setValue(scrolled);
  ruleView_->setCurrentIndex(rules_.indexOf(rules_.find(selection_.findings())));
}

void RulePanel::followSelection() {
  if (following_) return;
  const QScopedValueRollback guard(following_, true);
  const LiveFindings* findings = selection_.findings();
  if (!sites_.shows(document_.snapshot().get(), findings)) {
    sites_.show(document_.snapshot(), findings);
    if (sites_.rowCount() == 1 && !sites_.isSettled(0)) siteView_->expandAll();
  }
  heading_->setText(findings ? "Sites of " + qt(findings->rule->name) : "Sites");
  const bool isPending = !document_.snapshot() || document_.snapshot()->isPending;
  hint_->setText(isPending ? "Looking for sites…"
                           : "It neither matches nor nearly matches anywhere. Right-click a node to ask why.");
  widget(1)->setVisible(findings != nullptr);
  hint_->setVisible(sites_.rowCount() == 0);
  ruleView_->setCurrentIndex(rules_.indexOf(rules_.find(findings)));
  siteView_->setCurrentIndex(selection_.site() ? sites_.indexOf(sites_.find(*selection_.site())) : QModelIndex());
}

}  // namespace graft::ui
