#pragma once

#include <QComboBox>

#include "ui/running/cost_model.h"
#include "ui/shell/shell.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// The model's profile, as a table and as shades on the canvas. While its dock is open, it follows each step.
class TimePanel : public QWidget {
 public:
  explicit TimePanel(Shell& shell);

  /// Raises it, and measures anew.
  void profile();
  void setOpen(bool isOpen);

 private:
  struct Outcome {
    Profiles profiles;
    NodeCosts costs;
    std::string failure;
  };

  void followModel();
  void ask();
  void take(std::shared_ptr<const Outcome> outcome, const QString& remark = {});
  std::vector<CostGroup> groups() const;
  void showTable();
  void shade();

  Shell& shell_;
  bool isOpen_ = false, isAwaited_ = false;
  /// Null while there is none for the model as it is.
  std::shared_ptr<const Outcome> outcome_;
  /// The model that it is of.
  std::string state_;

  CostModel model_;
  QLabel *headline_ = paragraph({}, Tone::Plain, true), *setup_ = paragraph({}, Tone::Faint);
  QVBoxLayout* head_ = new QVBoxLayout;
  QWidget* inputs_ = nullptr;
  QComboBox* grouping_ = new QComboBox;
  QTreeView* table_ = listOf(model_, "costs");
};

}  // namespace graft::ui
