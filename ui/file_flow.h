#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <QWidget>

#include "ui/document/document.h"

namespace graft::ui {

/// The dialogs around opening and saving, and the question before work is lost.
class FileFlow : public QObject {
 public:
  FileFlow(Document& document, QWidget& window);

  /// A model, or a rule file to add.
  void open(const QString& path);
  void chooseModel();
  void openSample();
  void chooseRules();
  void chooseInputData();
  /// Asks for a name the first time: the original is not replaced unless the user picks it.
  void save(bool askForName);

  /// True if nothing would be lost, or the user discards it. Otherwise `then` runs once the user has saved.
  bool mayLeave(std::function<void()> then);

 private:
  bool startSaving(bool askForName);
  void openModel(const Path& path);
  void watchRuleFiles();
  QString folder() const;

  Document& document_;
  QWidget& window_;
  QString savedTo_;
  uint64_t savedOpening_ = 0;
  std::function<void()> afterSaving_;
  QFileSystemWatcher watcher_;
  QTimer settling_;
};

/// A dialog that shows its text as text. It returns at once.
void showError(QWidget& window, const QString& message);

}  // namespace graft::ui
