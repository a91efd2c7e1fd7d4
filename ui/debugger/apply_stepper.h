#pragma once

#include <QCheckBox>
#include <QFrame>
#include <QSlider>

#include "ui/debugger/tracing.h"
#include "ui/shell/breakpoint_store.h"
#include "ui/shell/shell.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// The bar that goes through "apply all". The model is as far as the bar says, and the debugger has the next rewrite's
/// match. It is hidden while no run is going on; a run ends when the rules change, or the history takes another turn.
class ApplyStepper : public QFrame {
 public:
  ApplyStepper(Shell& shell, Tracing& tracing, BreakpointStore& store);

  /// Previous, next and so on. They come before the slider.
  void addButtons(const QList<QAction*>& actions);

  void start();
  /// Leaves the model as it is. Redo makes the other rewrites.
  void end();
  bool canMove(bool forwards) const;
  void move(bool forwards);
  /// To the nearest breakpoint, or else to that end.
  void resume(bool forwards);

 private:
  /// The run, and the rules that it was made with.
  struct Run {
    ApplyRun rewrites;
    std::shared_ptr<const Library> library;
    Rules rules;
  };
  using Move = std::function<ApplyRun::Pause(const ApplyRun&, Session&, const std::stop_token&)>;

  void post(const QString& activity, Move step);
  void goTo(size_t position);
  void follow();
  void show(size_t position, const Site& next);
  void listBreakpoints(QMenu& menu);

  Shell& shell_;
  Tracing& tracing_;
  BreakpointStore& store_;
  std::shared_ptr<const Run> run_;
  ApplyRun::Pause pause_;

  QHBoxLayout* buttons_ = new QHBoxLayout;
  QSlider* slider_ = new QSlider(Qt::Horizontal);
  ElidedLabel* text_ = new ElidedLabel;
  QCheckBox* checks_ = new QCheckBox("Stop when a check fails");
  QPushButton* breakpoints_ = new QPushButton;
};

}  // namespace graft::ui
