#pragma once

#include <QAbstractItemModel>

#include "ui/style/controls.h"

namespace graft::ui {

/// A read-only list of groups with rows, whose cells are made on demand.
class GroupedModel : public QAbstractItemModel {
 public:
  struct Cell {
    QString text;
    Tone tone = Tone::Plain;
    bool bold = false;
    QString tip;
  };
  /// A group's own line has the row -1.
  struct Place {
    int group = -1, row = -1;
  };

  explicit GroupedModel(QStringList headers) : headers_(std::move(headers)) {}

  static Place placeOf(const QModelIndex& index);
  QModelIndex indexOf(Place place) const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return static_cast<int>(headers_.size()); }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 protected:
  virtual int groupCount() const = 0;
  virtual int rowsIn(int group) const = 0;
  virtual Cell cell(Place place, int column) const = 0;

 private:
  QStringList headers_;
};

}  // namespace graft::ui
