#pragma once

#include <QAbstractTableModel>

#include "core/run/costs.h"

namespace graft::ui {

/// Groups of nodes with their time, arithmetic and memory, in the order of any column.
class CostModel : public QAbstractTableModel {
 public:
  enum Column : uint8_t { Name, Time, Arithmetic, Memory, ColumnCount };
  /// For all but Name.
  static double amountOf(const Cost& cost, int column);
  static std::string textOf(double amount, int column, double totalSeconds);

  void show(std::vector<CostGroup> groups, double totalSeconds);
  const CostGroup& groupAt(int row) const { return groups_[row]; }
  /// The column of numbers that it was last sorted by.
  int measure() const { return measure_; }
  /// In that column.
  double shareOfLargest(int row) const { return largest_ > 0 ? amountOf(groups_[row].cost, measure_) / largest_ : 0; }

  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(groups_.size());
  }
  int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : ColumnCount; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  std::vector<CostGroup> groups_;
  double totalSeconds_ = 0, largest_ = 0;
  int sortedBy_ = Time, measure_ = Time;
  Qt::SortOrder order_ = Qt::DescendingOrder;
};

}  // namespace graft::ui
