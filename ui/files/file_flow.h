#pragma once

#include <QDialog>
#include <QPointer>

#include "ui/document/file_watcher.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// The dialogs around opening and saving, and the question before work is lost.
class FileFlow : public QObject {
 public:
  explicit FileFlow(Shell& shell);

  /// An empty path opens the sample.
  void openModel(const Path& path);
  void chooseModel();
  void chooseRules();
  void chooseInputData();
  /// Asks for a name the first time: the original is not replaced unless the user picks it.
  void save(bool askForName);

  /// True if nothing would be lost, or the user discards it. Otherwise `then` runs once the user has saved.
  bool mayLeave(std::function<void()> then);

 private:
  bool startSaving(bool askForName);
  void showWaiting(bool waits);
  void askDespite(const Verification& verdict);
  void watchRuleFiles();
  void followRuleFiles();
  QString folder() const;

  Shell& shell_;
  Document& document_;
  QWidget& window_;
  /// Of the last save that was asked for, and of the last that was made.
  Path savingTo_, savedTo_;
  uint64_t savedOpening_ = 0;
  std::function<void()> afterSaving_;
  QPointer<QDialog> waiting_;
  /// The rules that stay in force because their files have since got errors.
  std::weak_ptr<const Library> outdated_;
  FileWatcher watcher_{[this] { followRuleFiles(); }};
};

}  // namespace graft::ui
