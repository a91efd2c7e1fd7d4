#pragma once

#include <QProgressBar>
#include <QStatusBar>

#include "ui/shell/shell.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// The model's size, what the engine is doing, and the verdict on the model as it is now, while that is shown.
class StatusBar : public QStatusBar {
 public:
  explicit StatusBar(Shell& shell);

 private:
  void refresh();

  Shell& shell_;
  Document& document_;
  ElidedLabel* facts_;
  ElidedLabel* verdict_;
  QProgressBar* progress_;
  QPushButton* cancel_;
  QPushButton* toGuilty_;
  /// Quick jobs would only make the bar flicker.
  bool busyForLong_ = false;
};

}  // namespace graft::ui
