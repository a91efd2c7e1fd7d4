#pragma once

#include <QComboBox>

#include "core/project/version_pair.h"
#include "ui/diff/change_model.h"
#include "ui/diff/diff_panes.h"
#include "ui/shell/shell.h"

class QPlainTextEdit;

namespace graft::ui {

/// Two steps or files side by side, in place of the graph. It takes the room of the side panels while it is shown.
class DiffView : public QWidget {
 public:
  explicit DiffView(Shell& shell);

  void compare(const Versions& versions);
  /// Asks for a file to hold against the current step.
  void compareWithFile();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  QWidget* makeBar();
  QWidget* makeList();
  Path chooseFile();
  void choose(size_t side, int item);
  void listVersions();
  void followHistory();
  void showDiff(const std::shared_ptr<const IndexedDiff>& diff);
  void askForVerdict();
  void showErrors(bool shows);
  void askForErrors();
  /// Gives the colours back to the changes.
  void dropErrors(const QString& why);
  void forgetVerdict();
  void showChange(size_t index);
  void step(bool forwards);
  void writeReport();

  Shell& shell_;
  Document& document_;
  Versions versions_;
  /// The files that have been compared, to be chosen again.
  std::vector<Path> files_;
  /// What the history was like when it was compared.
  std::string history_;
  uint64_t opening_ = 0, request_ = 0;
  std::shared_ptr<const IndexedDiff> diff_;
  std::optional<size_t> current_;
  /// While set, the list follows the current change, and not the other way round.
  bool following_ = false;
  QByteArray docks_;

  ChangeModel model_;
  std::array<QComboBox*, 2> choosers_;
  DiffPanes* panes_;
  QLabel *summary_, *verdict_, *counter_;
  bool lacksVerdict_ = false, lacksErrors_ = false;
  Verification found_;
  QPushButton* errors_ = nullptr;
  QTreeView* list_;
  QPlainTextEdit* details_;
  std::array<QAction*, 2> steppers_{};
};

}  // namespace graft::ui
