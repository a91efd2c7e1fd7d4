#pragma once

#include "ui/document/document.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// A button for each complete set, and all that is chosen with its description.
class ChosenSets : public QWidget {
 public:
  explicit ChosenSets(Document& document);

 private:
  void refresh();

  Document& document_;
  QWidget* content_ = nullptr;
  std::vector<std::string> shown_;
};

/// Opens a dialog of all built-in sets, and of the rules that they leave out. It returns at once.
void chooseRules(QWidget& window, Document& document);

}  // namespace graft::ui
