#pragma once

#include <QComboBox>
#include <QSlider>
#include <QSplitter>
#include <QTabWidget>

#include "ui/debugger/state_pane.h"
#include "ui/debugger/step_tree.h"
#include "ui/debugger/tracing.h"
#include "ui/shell/breakpoint_store.h"
#include "ui/shell/shell.h"
#include "ui/widgets/code_view.h"
#include "ui/widgets/graph_view.h"

namespace graft::ui {

/// One step of a trace, at once in words, in the rule's text, in a drawing of its pattern, and on the canvas.
class DebuggerPanel : public QWidget {
 public:
  /// It adds itself to the shell.
  DebuggerPanel(Shell& shell, BreakpointStore& breakpoints, const GraphView& graph);

  Tracing& tracing() { return tracing_; }
  /// A null action leaves a gap.
  void addButtons(const QList<QAction*>& actions);
  /// Stands above all else.
  void addBar(QWidget* bar);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  /// In a narrow window, the pattern and the bindings share a pane.
  void arrangePanes(bool sideBySide);
  void showAttempt(bool isAnotherPlace);
  void showStep();
  bool isInView(NodeId node) const;
  void showToken(const TraceStep& step);
  void showDrawing(const TraceStep& step);
  /// Only while the panel is in front.
  void markCanvas();
  void watch();

  Shell& shell_;
  BreakpointStore& breakpoints_;
  const GraphView& graph_;
  Tracing tracing_;

  QComboBox* rules_ = new QComboBox;
  QHBoxLayout* buttons_ = new QHBoxLayout;
  QSlider* slider_ = new QSlider(Qt::Horizontal);
  QLabel* counter_ = new QLabel;
  ElidedLabel* sentence_ = new ElidedLabel;
  QLabel* change_ = paragraph({});
  QSplitter* panes_ = new QSplitter;
  QTabWidget* tabs_ = new QTabWidget;
  StepTree* steps_ = new StepTree;
  CodeView* code_ = new CodeView;
  GraphView* drawing_ = new GraphView;
  StatePane* state_ = new StatePane;

  /// What `code_` and `drawing_` show. With no replacement, the pattern.
  std::string file_;
  std::shared_ptr<const std::vector<NewNode>> replacement_;
};

}  // namespace graft::ui
