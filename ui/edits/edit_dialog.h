#pragma once

#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "ui/shell/shell.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// Some fields for one edit, and below them what the edit would do, which follows each key.
class EditDialog : public QDialog {
 public:
  /// It runs on the engine thread, and may throw. Empty while nothing is filled in.
  using Request = std::function<ModelEdit(const Model&)>;

  /// `verb` is on the button that makes the step.
  EditDialog(Shell& shell, const QString& title, const QString& lead, const QString& verb);

  // Each field has its label as its object name.
  QLineEdit* addLine(const QString& label, const QString& text = {}, const QString& placeholder = {});
  QComboBox* addChoice(const QString& label, const QStringList& items);
  /// For names, one to a line.
  QPlainTextEdit* addNames(const QString& label, const std::vector<std::string>& names, const QString& placeholder);
  void addRow(const QString& label, QWidget* field);

  /// Shows it, and returns at once. It deletes itself. `read` gives what the fields ask for.
  void start(std::function<Request()> read);
  void accept() override;

 private:
  struct Outcome {
    ModelEdit edit;
    EditPreview preview;
  };

  void refresh();
  void display(const Outcome& outcome);

  Document& document_;
  QWidget* fields_;
  QFormLayout* form_;
  QLabel *headline_, *changes_, *warnings_;
  QPushButton* apply_;
  std::function<Request()> read_;
  /// What the fields ask for, if it can be made. It is outdated while `isWaiting_`.
  std::optional<ModelEdit> edit_;
  bool isWaiting_ = false, isWanted_ = false;
};

/// The lines that are not empty.
std::vector<std::string> namesIn(const QPlainTextEdit& field);

}  // namespace graft::ui
