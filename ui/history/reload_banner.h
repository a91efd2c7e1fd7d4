#pragma once

#include <QFrame>

#include "ui/shell/shell.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// Offers to read the model again when another program has changed one of its files.
class ReloadBanner : public QFrame {
 public:
  /// The two actions reload with the steps, and without.
  ReloadBanner(Document& document, QAction* withSteps, QAction* alone);

 private:
  void look();

  Document& document_;
  ElidedLabel* text_;
  QPushButton *withSteps_, *alone_;
  /// The files at the last look, and when the user last turned the offer down.
  FileWatch seen_, ignored_;
};

}  // namespace graft::ui
