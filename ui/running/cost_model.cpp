#include "ui/running/cost_model.h"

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
    return sortedBy_ == Name ? a.name < b.name : amountOf(a.cost, sortedBy_) < amountOf(b.cost, sortedBy_);
  };
  std::ranges::stable_sort(groups_, [&](const CostGroup& a, const CostGroup& b) {
    return order_ == Qt::AscendingOrder ? before(a, b) : before(b, a);
  });
  endResetModel();
}

void CostModel::sort(int column, Qt::SortOrder order) {
  sortedBy_ = column;
  order_ = order;
  show(groups_, totalSeconds_);
}

QVariant CostModel::data(const QModelIndex& index, int role) const {
  const CostGroup& group = groups_[index.row()];
  if (role == Qt::TextAlignmentRole) return headerData(index.column(), Qt::Horizontal, role);
  if (role == Qt::ToolTipRole) return tooltip(qt(group.name + "\n" + durationText(group.cost.seconds)));
  if (role != Qt::DisplayRole) return {};
  if (index.column() == Name) return qt(group.name);
  const double amount = amountOf(group.cost, index.column());
  return amount > 0 ? qt(textOf(amount, index.column(), totalSeconds_)) : QString();
}

QVariant CostModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  if (role == Qt::TextAlignmentRole)
    return QVariant::fromValue(Qt::AlignVCenter | (section == Name ? Qt::AlignLeft : Qt::AlignRight));
  return role == Qt::DisplayRole ? std::array{"", "Time", "FLOPs", "Memory"}.at(section) : QVariant();
}

}  // namespace graft::ui
