#pragma once

#include <QMainWindow>
#include <QPointer>

#include "ui/search/suggestions.h"

namespace graft::ui {

/// Every command of the window's menus, found by typing a part of its name.
class CommandPalette : public QLineEdit {
 public:
  explicit CommandPalette(QMainWindow& window);
  void open();

 private:
  struct Entry {
    QString menu;
    QPointer<QAction> action;
  };
  void collect(QMenu& menu, const QString& path);
  void filter();
  void close();

  QMainWindow& window_;
  Suggestions* suggestions_ = nullptr;
  std::vector<Entry> all_, listed_;
  QPointer<QWidget> focusBefore_;
};

}  // namespace graft::ui
