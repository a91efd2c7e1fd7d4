#pragma once

#include "core/io/destination.h"
#include "core/python/origin.h"
#include "ui/document/file_watcher.h"
#include "ui/editor/rule_edit.h"

namespace graft::ui {

class FindBar;

/// One file of rules in the editor, and how it stands to the disk.
class RuleTab : public QWidget {
  Q_OBJECT

 public:
  /// For a file, `source` has its canonical path, and its text or that which a new one starts with. An untitled one is
  /// not to be saved under that path.
  RuleTab(const Source& source, bool isUntitled);

  RuleEdit& edit() const { return *edit_; }
  const std::string& name() const { return name_; }
  bool isBuiltIn() const { return isBuiltIn_; }
  bool isPython() const { return python::isFile(name_); }
  bool isWritable() const { return !isBuiltIn_ && !isPython(); }
  bool isUntitled() const { return isUntitled_; }
  bool isModified() const { return edit_->document()->isModified(); }
  Source source() const { return {name_, edit_->text(), isBuiltIn_}; }
  QString title() const;

  /// Throws where it cannot, and is then as it was.
  void saveAs(const Path& path, FilesInUse inUse);
  void find();
  void addUnderText(QWidget* widget);
  void setStatus(const QString& text, Tone tone);

 Q_SIGNALS:
  void titleChanged();
  void renamed(const std::string& oldName);
  void saveWanted();
  void closeWanted();
  void copyWanted();

 protected:
  /// Takes the keys that mean something else in the rest of the window.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void followDisk();
  void takeDiskText();
  void showBanner(const QString& text, const std::vector<QPushButton*>& buttons);

  std::string name_;
  bool isBuiltIn_, isUntitled_;
  /// As it was last seen. Nothing where there was no file.
  std::optional<std::string> onDisk_;

  RuleEdit* edit_ = new RuleEdit;
  FindBar* findBar_;
  QWidget* banner_ = nullptr;
  ElidedLabel* status_ = new ElidedLabel;
  FileWatcher watcher_{[this] { followDisk(); }};
};

}  // namespace graft::ui
