#pragma once

#include <QComboBox>

#include "ui/running/cost_table.h"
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
    InputChoice choice;
    std::string failure;
  };

  void followModel();
  void ask();
  void take(std::shared_ptr<const Outcome> outcome);
  /// In place of a profile.
  void say(const QString& headline, const QString& remark, Tone tone = Tone::Faint);
  void showInputs(QWidget* note);
  std::vector<CostGroup> modules() const;
  std::vector<CostGroup> groups() const;
  void showTable();
  void shade();
  void pick(const QModelIndex& row);
  void followNode();

  Shell& shell_;
  bool isOpen_ = false, isAwaited_ = false;
  /// While set, one of the table and the selection follows the other.
  bool isFollowing_ = false;
  /// Null while there is none for the model as it is.
  std::shared_ptr<const Outcome> outcome_;
  /// The model that it is of.
  std::string state_;

  CostModel model_;
  QLabel *headline_ = paragraph({}, Tone::Plain, true), *setup_ = paragraph({}, Tone::Faint);
  QVBoxLayout* head_ = new QVBoxLayout;
  QWidget* inputs_ = nullptr;
  QComboBox* grouping_ = new QComboBox;
  CostTable* table_ = new CostTable(model_);
};

}  // namespace graft::ui
