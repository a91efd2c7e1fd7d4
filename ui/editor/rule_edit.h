#pragma once

#include <QCompleter>
#include <QStandardItemModel>

#include "core/authoring/rule_file.h"
#include "ui/widgets/code_view.h"

namespace graft::ui {

/// A CodeView to type in: it indents, completes, underlines errors, and explains the word under the mouse.
class RuleEdit : public CodeView {
 public:
  RuleEdit();

  /// Underlines its diagnostics, and completes with its definitions. It must be of the present text.
  void setCompiled(std::shared_ptr<const RuleFile> file);
  /// As one step of undo, which leaves the cursor and the breakpoints where they are.
  void replaceText(const std::string& wanted);
  /// The tooltip for a place, as HTML.
  QString helpFor(const QTextCursor& cursor) const;

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  const Definitions& definitions() const;
  /// Unasked, it waits for the start of a word.
  void complete(bool asked);
  void accept(const QString& completion);
  /// Returns whether it has dealt with the key.
  bool editWith(const QKeyEvent& event);
  void breakLine();
  void changeLines(const std::function<QString(const QString&)>& change);
  void toggleComment();

  std::shared_ptr<const RuleFile> compiled_;
  QStandardItemModel completions_;
  QCompleter completer_;
  size_t wordStart_ = 0;
};

}  // namespace graft::ui
