#pragma once

#include <QScrollArea>

#include "ui/document/document.h"

namespace graft::ui {

/// The steps as a row of cards, each of which leads to the model as it was then.
class HistoryPanel : public QScrollArea {
 public:
  explicit HistoryPanel(Document& document);

 private:
  void showSteps();

  Document& document_;
};

}  // namespace graft::ui
