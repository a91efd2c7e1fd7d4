#include "ui/debugger/state_pane.h"

#include <QHeaderView>
#include <QKeyEvent>

#include "core/base/algorithm.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

constexpr int rowHeight = 18;

/// A row holds a name, its value and what is known of that; or one text that spans them.
QTreeWidgetItem* addRow(QTreeWidgetItem* parent, const QStringList& cells, Tone tone = Tone::Plain) {
  auto* row = new QTreeWidgetItem(parent, cells);
  row->setFont(0, codeFont(12));
  row->setSizeHint(0, {0, rowHeight});
  row->setForeground(0, colourOf(tone == Tone::Plain ? Tone::Accent : tone));
  row->setForeground(1, colourOf(tone));
  row->setForeground(2, colourOf(tone == Tone::Plain ? Tone::Faint : tone));
  for (int column = 0; column < cells.size(); ++column) row->setToolTip(column, tooltip(cells.join('\n').trimmed()));
  return row;
}

QStringList cellsOf(const Binding& binding) { return {qt(binding.name), qt(binding.text), qt(binding.detail)}; }

}  // namespace

StatePane::StatePane() {
  tree_->setObjectName("state");
  tree_->setColumnCount(3);
  tree_->setHeaderHidden(true);
  tree_->setRootIsDecorated(false);
  tree_->setIndentation(10);
  tree_->setFont(textFont(12));
  tree_->setTextElideMode(Qt::ElideMiddle);
  tree_->header()->setSectionResizeMode(QHeaderView::Stretch);
  tree_->header()->setSectionResizeMode(0, QHeaderView::Fixed);
  tree_->setColumnWidth(0, 90);
  tree_->setStyleSheet("QTreeView { padding-left: 6px; }");
  watchSection_ = addSection("Watch");
  watchSection_->setToolTip(0, "Delete removes the selected one.");
  watchSection_->setHidden(true);
  line_->setObjectName("watch");
  line_->setPlaceholderText("Watch an expression, such as shape(x)");
  connect(line_, &QLineEdit::returnPressed, this, [this] {
    if (line_->text().trimmed().isEmpty()) return;
    addOnce(watches_, line_->text().trimmed().toStdString());
    line_->clear();
    Q_EMIT watchesChanged();
  });
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(tree_);
  column->addWidget(line_);
}

QTreeWidgetItem* StatePane::addSection(const QString& title) {
  auto* section = new QTreeWidgetItem(tree_, {title});
  section->setFont(0, textFont(12, true));
  section->setSizeHint(0, {0, rowHeight + 6});
  section->setFirstColumnSpanned(true);
  section->setFlags(Qt::ItemIsEnabled);
  section->setExpanded(true);
  return section;
}

void StatePane::showStep(const TraceStep* step, const TraceStep* before) {
  while (tree_->topLevelItemCount() > 1) delete tree_->takeTopLevelItem(1);
  if (!step) {
    showWatched({});
    return;
  }
  // Within a line of the rewrite, the replacement says more than the parts do.
  if (step->parts && !step->parts->empty() && step->kind != TraceEvent::Kind::Build) showParts(*step);
  showBindings(*step, before);
  if (!step->built) return;
  QTreeWidgetItem* section = addSection("Replacement");
  for (const NewNode& node : *step->built) {
    QTreeWidgetItem* row = addRow(section, {qt(node.line())}, node.refusal.empty() ? Tone::Plain : Tone::Bad);
    row->setToolTip(0, tooltip(qt(node.line() + "\n" + (node.refusal.empty() ? node.type : node.refusal))));
    row->setFirstColumnSpanned(true);
  }
}

void StatePane::showParts(const TraceStep& step) {
  std::vector<std::pair<int, QTreeWidgetItem*>> around{{-1, addSection("Parts")}};
  for (const Part& part : *step.parts) {
    while (around.back().first >= part.depth) around.pop_back();
    // The text needs more room than a column gives.
    const QString text = qt(part.span.text()).simplified();
    const Tone tone = !part.truth ? Tone::Plain : *part.truth ? Tone::Good : Tone::Bad;
    QTreeWidgetItem* row = addRow(around.back().second, {text + "  →  " + qt(part.value)}, tone);
    row->setFirstColumnSpanned(true);
    row->setExpanded(true);
    if (part.truth == std::nullopt) row->setForeground(0, theme().text);
    if (step.kind == TraceEvent::Kind::Part && part.span == step.span) row->setBackground(0, theme().accentSoft);
    around.emplace_back(part.depth, row);
  }
}

void StatePane::showBindings(const TraceStep& step, const TraceStep* before) {
  QTreeWidgetItem* section = addSection("Bindings");
  for (const Binding& binding : step.bindings) {
    QTreeWidgetItem* row = addRow(section, cellsOf(binding));
    const Binding* old = before ? findNamed(before->bindings, binding.name) : nullptr;
    for (int column = 0; column < 3 && (!old || old->text != binding.text); ++column)
      row->setBackground(column, theme().accentSoft);
  }
  if (step.undone.empty()) return;
  section = addSection("Undone");
  for (const Binding& binding : step.undone) {
    QTreeWidgetItem* row = addRow(section, cellsOf(binding), Tone::Near);
    QFont struck = tree_->font();
    struck.setStrikeOut(true);
    row->setFont(1, struck);
  }
}

void StatePane::showWatched(const std::vector<Watched>& results) {
  qDeleteAll(watchSection_->takeChildren());
  watchSection_->setHidden(results.empty());
  for (const Watched& result : results) {
    const std::string& detail = result.value.detail;
    const std::string value =
        result.error.empty() ? result.value.text + (detail.empty() ? "" : ": " + detail) : result.error;
    QTreeWidgetItem* row = addRow(watchSection_, {qt(result.value.name + "  →  " + value)},
                                  result.error.empty() ? Tone::Plain : Tone::Bad);
    row->setFirstColumnSpanned(true);
  }
}

void StatePane::keyPressEvent(QKeyEvent* event) {
  const int index = watchSection_->indexOfChild(tree_->currentItem());
  if (!event->matches(QKeySequence::Delete) || index < 0) {
    QWidget::keyPressEvent(event);
    return;
  }
  watches_.erase(watches_.begin() + index);
  delete watchSection_->takeChild(index);
  Q_EMIT watchesChanged();
}

}  // namespace graft::ui
