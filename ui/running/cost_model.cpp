#include "ui/running/cost_model.h"

#include <QSize>

#include "core/base/text.h"
#include "ui/style/controls.h"

namespace graft::ui {

double CostModel::amountOf(const Cost& cost, int column) {
  return column == Arithmetic ? cost.flops : column == Memory ? cost.bytes : cost.seconds;
}

std::string CostModel::textOf(double amount, int column, double totalSeconds) {
  if (column == Arithmetic) return flopsText(amount);
  if (column == Memory) return byteSize(static_cast<uint64_t>(amount));
  const double percent = totalSeconds > 0 ? 100 * amount / totalSeconds : 0;
  return fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
}

void CostModel::show(std::vector<CostGroup> groups, double totalSeconds) {
  beginResetModel();
  groups_ = std::move(groups);
  totalSeconds_ = totalSeconds;
  const auto before = [this](const CostGroup& a, const CostGroup& b) {
    if (sortedBy_ == Name) return std::tie(a.name, a.detail) < std::tie(b.name, b.detail);
    return amountOf(a.cost, sortedBy_) < amountOf(b.cost, sortedBy_);
  };
  std::ranges::stable_sort(groups_, [&](const CostGroup& a, const CostGroup& b) {
    return order_ == Qt::AscendingOrder ? before(a, b) : before(b, a);
  });
  largest_ = 0;
  for (const CostGroup& group : groups_) largest_ = std::max(largest_, amountOf(group.cost, measure_));
  endResetModel();
}

void CostModel::sort(int column, Qt::SortOrder order) {
  sortedBy_ = column;
  if (column != Name) measure_ = column;
  order_ = order;
  show(groups_, totalSeconds_);
}

QVariant CostModel::data(const QModelIndex& index, int role) const {
  const CostGroup& group = groups_[index.row()];
  if (role == Qt::SizeHintRole) return QSize(40, 40);
  QString name = qt(group.name + " " + group.detail).trimmed();
  if (role == Qt::ToolTipRole)
    return tooltip(name + "\n" + qt(group.cost.seconds > 0 ? durationText(group.cost.seconds) : "No time of its own"));
  if (role != Qt::DisplayRole) return {};
  if (index.column() == Name) return name;
  const double amount = amountOf(group.cost, index.column());
  return amount > 0 ? qt(textOf(amount, index.column(), totalSeconds_)) : QString();
}

QVariant CostModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole)
    return QVariant::fromValue(Qt::AlignVCenter | (section == Name ? Qt::AlignLeft : Qt::AlignRight));
  if (role == Qt::InitialSortOrderRole) return section == Name ? Qt::AscendingOrder : Qt::DescendingOrder;
  if (role != Qt::DisplayRole) return {};
  const QString title = std::array{"Name", "Time", "FLOPs", "Memory"}.at(section);
  return section != sortedBy_ ? title : title + (order_ == Qt::AscendingOrder ? " ▴" : " ▾");
}

}  // namespace graft::ui
