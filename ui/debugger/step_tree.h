#pragma once

#include <QTreeWidget>

#include "core/match/trace.h"
#include "ui/style/controls.h"

namespace graft::ui {

Tone toneOf(const TraceStep& step);
/// With its sign: "✗ Clip's max is 5; the rule needs 6".
QString sentenceOf(const TraceStep& step);

/// The steps of a trace, each under the choice that it follows from. Those that are gone back over are grey.
class StepTree : public QTreeWidget {
  Q_OBJECT

 public:
  StepTree();
  void setTrace(const Trace& trace);
  void showStep(size_t index);

 Q_SIGNALS:
  void stepPicked(size_t index);

 private:
  /// By step.
  std::vector<QTreeWidgetItem*> items_;
};

}  // namespace graft::ui
