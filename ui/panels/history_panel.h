#pragma once

#include <QPlainTextEdit>
#include <QScrollArea>
#include <QTabWidget>

#include "ui/document/document.h"

namespace graft::ui {

/// The steps as a row of cards, each of which leads to the model as it was then; and the problems.
class HistoryPanel : public QTabWidget {
 public:
  explicit HistoryPanel(Document& document);

 private:
  void showSteps();
  void showProblems();

  Document& document_;
  QScrollArea* steps_;
  QPlainTextEdit* problems_;
};

}  // namespace graft::ui
