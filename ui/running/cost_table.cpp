#include "ui/running/cost_table.h"

#include <QHeaderView>
#include <QPainter>

#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {

CostTable::CostTable(CostModel& model) : model_(model) {
  setObjectName("costs");
  setModel(&model);
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  header()->setSortIndicator(CostModel::Time, Qt::DescendingOrder);
  setSortingEnabled(true);
  // The style would draw it over the title, which has one of its own.
  header()->setSortIndicatorShown(false);
  header()->setToolTip("Click a column to sort by it, and to shade the graph by it.");
  header()->setStretchLastSection(false);
  header()->setSectionsMovable(false);
  header()->setSectionResizeMode(QHeaderView::Fixed);
  header()->setSectionResizeMode(CostModel::Name, QHeaderView::Stretch);
  for (const auto& [column, width] :
       {std::pair(CostModel::Time, 54), {CostModel::Arithmetic, 64}, {CostModel::Memory, 72}})
    header()->resizeSection(column, width);
}

void CostTable::drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
  constexpr int margin = 14;
  constexpr int lineHeight = 17;
  const CostGroup& group = model_.groupAt(index.row());
  const QRect row(0, option.rect.top(), viewport()->width(), option.rect.height());
  if (selectionModel()->isRowSelected(index.row())) painter->fillRect(row, theme().accentSoft);
  // Gives the width that it took.
  const auto write = [&](const QRect& room, const QString& words, Qt::Alignment side, Tone tone) {
    const QString shown = painter->fontMetrics().elidedText(words, Qt::ElideMiddle, room.width());
    painter->setPen(colourOf(tone));
    painter->drawText(room, static_cast<int>(side | Qt::AlignVCenter | Qt::TextSingleLine), shown);
    return painter->fontMetrics().horizontalAdvance(shown + "  ");
  };
  const QRect upper(margin, row.top() + 3, row.width() - margin - 4, lineHeight);
  painter->setFont(textFont(13));
  const int taken = write(upper, qt(group.name), Qt::AlignLeft, Tone::Plain);
  painter->setFont(textFont(12));
  write(upper.adjusted(taken, 0, 0, 0), qt(group.detail), Qt::AlignLeft, Tone::Faint);

  const auto cell = [&](int column) {
    return QRect(columnViewportPosition(column), upper.bottom() + 1, columnWidth(column) - 4, lineHeight);
  };
  for (int column = CostModel::Time; column < CostModel::ColumnCount; ++column) {
    write(cell(column), index.siblingAtColumn(column).data().toString(), Qt::AlignRight,
          column == model_.measure() ? Tone::Plain : Tone::Faint);
  }
  const QRectF track(margin, cell(CostModel::Name).center().y() - 1, cell(CostModel::Name).width() - margin, 4);
  if (const double share = model_.shareOfLargest(index.row()); share > 0)
    painter->fillRect(QRectF(track.topLeft(), QSizeF(std::max(track.width() * share, 1.0), 4)), theme().near);
}

}  // namespace graft::ui
