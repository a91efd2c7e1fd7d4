#include "ui/debugger/step_tree.h"

#include <QHeaderView>

#include "core/debug/pictures.h"
#include "core/debug/stepping.h"
#include "ui/style/theme.h"

namespace graft::ui {

Tone toneOf(const TraceStep& step) {
  const Tint tint = tintOf(step);
  return tint == Tint::Bad    ? Tone::Bad
         : tint == Tint::Near ? Tone::Near
         : tint == Tint::Good ? Tone::Good
                              : Tone::Plain;
}

QString sentenceOf(const TraceStep& step) {
  const Tone tone = toneOf(step);
  const char* sign = step.kind == TraceEvent::Kind::Backtrack ? "↩ "
                     : tone == Tone::Bad                      ? "✗ "
                     : tone == Tone::Good                     ? "✓ "
                                                              : "";
  return sign + sentence(step.message);
}

StepTree::StepTree() {
  setObjectName("steps");
  setHeaderHidden(true);
  setUniformRowHeights(true);
  setIndentation(13);
  setFont(textFont(12));
  setTextElideMode(Qt::ElideRight);
  connect(this, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    if (item) Q_EMIT stepPicked(item->data(0, Qt::UserRole).toULongLong());
  });
}

void StepTree::setTrace(const Trace& trace) {
  // Deeper steps would be indented out of sight.
  constexpr size_t deepest = 16;
  const int rowHeight = fontMetrics().height() + 4;
  const QSignalBlocker quiet(this);
  clear();
  items_.clear();
  QList<QTreeWidgetItem*> outermost;
  for (const TraceStep& step : trace) {
    auto* item = new QTreeWidgetItem({sentenceOf(step)});
    item->setData(0, Qt::UserRole, static_cast<qulonglong>(items_.size()));
    item->setSizeHint(0, {0, rowHeight});
    item->setToolTip(0, tooltip(item->text(0)));
    const bool isRuledOut = !step.holds && toneOf(step) == Tone::Near;
    const bool isGrey = isRuledOut || (step.abandonedAt >= 0 && toneOf(step) == Tone::Plain);
    item->setForeground(0, colourOf(isGrey ? Tone::Faint : toneOf(step)));
    if (step.parent < 0) {
      outermost << item;
    } else {
      (step.depth > deepest ? items_[step.parent]->parent() : items_[step.parent])->addChild(item);
    }
    items_.push_back(item);
  }
  addTopLevelItems(outermost);
  // Choices start open, and statements closed.
  for (size_t i = 0; i < trace.size(); ++i) {
    if (items_[i]->childCount() > 0 && trace[i].kind < TraceEvent::Kind::Laid) items_[i]->setExpanded(true);
  }
}

void StepTree::showStep(size_t index) {
  setCurrentItem(items_[index]);
  scrollToItem(items_[index]);
}

}  // namespace graft::ui
