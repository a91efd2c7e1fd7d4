#pragma once

#include <QScrollArea>

#include "ui/document/document.h"

class QBoxLayout;
class QPushButton;

namespace graft::ui {

/// The steps as a row of cards, each of which leads to the model as it was then. Steps are counted from 1 here, and
/// position 0 is the model as it was opened.
class HistoryPanel : public QWidget {
  Q_OBJECT

 public:
  explicit HistoryPanel(Document& document);

  /// Puts a button for it beside the cards.
  void addCommand(QAction* action, const QString& text);
  /// One line under the cards, with a button. An empty text removes it.
  void showNotice(const QString& text, const QString& buttonText = {}, const std::function<void()>& action = {});

 Q_SIGNALS:
  /// 0 while it has no step to show.
  void heightWanted(int height);
  void rewritesWanted(size_t position);
  void comparisonWanted(size_t before, size_t after);
  void dropWanted(size_t position);

 private:
  void showSteps();
  void fitHeight();
  void showMenu(size_t position, QPoint place);

  Document& document_;
  QScrollArea* cards_;
  QBoxLayout* commands_;
  QWidget* notice_ = nullptr;
};

}  // namespace graft::ui
