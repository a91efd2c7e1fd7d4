#pragma once

#include <QLineEdit>
#include <QTreeWidget>

#include "core/debug/watch.h"

namespace graft::ui {

/// What holds at one step: the parts of its statement, the bindings, the replacement so far, and the watches.
class StatePane : public QWidget {
  Q_OBJECT

 public:
  StatePane();

  /// `before` is the step before, if any. With no step it shows only the watches.
  void showStep(const TraceStep* step, const TraceStep* before);
  const std::vector<std::string>& watches() const { return watches_; }
  void showWatched(const std::vector<Watched>& results);

 Q_SIGNALS:
  void watchesChanged();

 protected:
  /// Delete removes a watch.
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QTreeWidgetItem* addSection(const QString& title);
  void showParts(const TraceStep& step);
  void showBindings(const TraceStep& step, const TraceStep* before);

  QTreeWidget* tree_ = new QTreeWidget;
  QLineEdit* line_ = new QLineEdit;
  QTreeWidgetItem* watchSection_;
  std::vector<std::string> watches_;
};

}  // namespace graft::ui
