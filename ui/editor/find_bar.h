#pragma once

#include <QLineEdit>

#include "ui/widgets/code_view.h"

namespace graft::ui {

/// Finds and replaces text in a view, whatever its case. It is hidden until it is opened.
class FindBar : public QWidget {
 public:
  explicit FindBar(CodeView& view);
  /// Starts from the selected word, if there is one.
  void open();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void markAll();
  /// Goes round at the ends.
  void next(bool forwards);
  void replaceAll();
  void dismiss();

  CodeView& view_;
  QLineEdit* wanted_ = new QLineEdit;
  QLineEdit* replacement_ = new QLineEdit;
  QLabel* count_ = new QLabel;
};

}  // namespace graft::ui
