#include "ui/widgets/grouped_model.h"

#include "ui/style/theme.h"

namespace graft::ui {

// An index's id is 0 for a group, and one more than its group's number for a row.
GroupedModel::Place GroupedModel::placeOf(const QModelIndex& index) {
  if (!index.isValid()) return {};
  return index.internalId() == 0 ? Place{index.row()} : Place{static_cast<int>(index.internalId() - 1), index.row()};
}

QModelIndex GroupedModel::indexOf(Place place) const {
  if (place.group < 0) return {};
  return place.row < 0 ? index(place.group, 0) : index(place.row, 0, index(place.group, 0));
}

QModelIndex GroupedModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  return createIndex(row, column, static_cast<quintptr>(parent.isValid() ? parent.row() + 1 : 0));
}

QModelIndex GroupedModel::parent(const QModelIndex& child) const {
  const Place place = placeOf(child);
  return place.row < 0 ? QModelIndex() : createIndex(place.group, 0, quintptr{0});
}

int GroupedModel::rowCount(const QModelIndex& parent) const {
  if (!parent.isValid()) return groupCount();
  return parent.column() == 0 && placeOf(parent).row < 0 ? rowsIn(parent.row()) : 0;
}

QVariant GroupedModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  if (role == Qt::TextAlignmentRole)
    return QVariant::fromValue(Qt::AlignVCenter | (index.column() == 0 ? Qt::AlignLeft : Qt::AlignRight));
  if (role != Qt::DisplayRole && role != Qt::ForegroundRole && role != Qt::FontRole && role != Qt::ToolTipRole)
    return {};
  const Cell shown = cell(placeOf(index), index.column());
  if (role == Qt::DisplayRole) return shown.text;
  if (role == Qt::ForegroundRole) return QBrush(colourOf(shown.tone));
  if (role == Qt::FontRole) return textFont(13, shown.bold);
  return shown.tip.isEmpty() ? QVariant() : tooltip(shown.tip);
}

QVariant GroupedModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole) return QVariant::fromValue(Qt::AlignVCenter | Qt::AlignRight);
  return role == Qt::DisplayRole ? headers_.value(section) : QVariant();
}

}  // namespace graft::ui
