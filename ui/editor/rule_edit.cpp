#include "ui/editor/rule_edit.h"

#include <QHeaderView>
#include <QHelpEvent>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>
#include <QTreeView>

#include "core/authoring/assist.h"
#include "core/base/algorithm.h"
#include "core/python/origin.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

constexpr qsizetype indentWidth = 2;

qsizetype indentOf(const QString& line) {
  return std::ranges::find_if_not(line, [](QChar c) { return c.isSpace(); }) - line.begin();
}

QString html(std::string_view text) { return qt(text).toHtmlEscaped(); }

QString htmlOf(const Help& help) {
  QString text =
      QString("<p style='white-space:pre'><b><code>%1</code></b></p><p>%2</p>").arg(html(help.title), html(help.text));
  if (help.rows.empty()) return text;
  text += "<table width='560'>";
  for (const Help::Row& row : help.rows)
    text += QString("<tr><td><code>%1</code>&nbsp;&nbsp;</td><td>%2</td></tr>").arg(html(row.name), html(row.text));
  return text + "</table>";
}

}  // namespace

RuleEdit::RuleEdit() : CodeView(4), completions_(0, 2), completer_(&completions_) {
  setObjectName("ruleEdit");
  setFont(codeFont(13));
  auto* popup = new QTreeView;
  popup->setObjectName("completions");
  popup->setRootIsDecorated(false);
  popup->setUniformRowHeights(true);
  popup->header()->hide();
  popup->setStyleSheet("QTreeView { border: 1px solid palette(mid); }");
  completer_.setPopup(popup);
  completer_.setWidget(this);
  completer_.setCompletionMode(QCompleter::UnfilteredPopupCompletion);
  completer_.setMaxVisibleItems(9);
  connect(&completer_, qOverload<const QString&>(&QCompleter::activated), this, &RuleEdit::accept);
}

void RuleEdit::setCompiled(std::shared_ptr<const RuleFile> file) {
  compiled_ = std::move(file);
  std::vector<Emphasis> underlines;
  for (const Diagnostic& diagnostic : compiled_->diagnostics()) {
    const Tone tone = diagnostic.severity == Diagnostic::Severity::Error ? Tone::Bad : Tone::Near;
    if (compiled_->has(diagnostic.span))
      underlines.push_back({diagnostic.span.begin, diagnostic.span.end, tone, true, sentence(diagnostic.message)});
  }
  setEmphases("problems", underlines);
}

const Definitions& RuleEdit::definitions() const {
  static const Definitions none;
  return compiled_ ? compiled_->definitions() : none;
}

void RuleEdit::replaceText(const std::string& wanted) {
  const QString old = QString::fromStdString(text());
  const QString fresh = QString::fromStdString(wanted);
  const auto head = std::ranges::mismatch(old, fresh).in1 - old.begin();
  const auto tail =
      std::mismatch(old.rbegin(), old.rend() - head, fresh.rbegin(), fresh.rend() - head).first - old.rbegin();
  QTextCursor cursor(document());
  cursor.setPosition(static_cast<int>(head));
  cursor.setPosition(static_cast<int>(old.size() - tail), QTextCursor::KeepAnchor);
  cursor.insertText(fresh.mid(head, fresh.size() - tail - head));
}

QString RuleEdit::helpFor(const QTextCursor& cursor) const {
  if (const QString problem = tipAt(cursor); !problem.isEmpty()) return tooltip(problem);
  if (python::isFile(document()->metaInformation(QTextDocument::DocumentUrl).toStdString())) return {};
  const std::optional<Help> help = helpAt(text(), offsetOf(cursor), definitions());
  return help ? htmlOf(*help) : QString();
}

bool RuleEdit::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return CodeView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  // The nearest gap between characters is not always that before the character under the mouse.
  const int half = fontMetrics().horizontalAdvance(' ') / 2;
  const QTextCursor cursor = cursorForPosition(help->pos() - QPoint(half, 0));
  const bool isOnText = std::abs(cursorRect(cursor).left() - help->pos().x()) <= 4 * half;
  QToolTip::showText(help->globalPos(), isOnText ? helpFor(cursor) : QString(), viewport());
  return true;
}

void RuleEdit::complete(bool asked) {
  const std::string all = text();
  const size_t offset = offsetOf(textCursor());
  const Completions found = completionsAt(all, offset, definitions());
  const std::string begun = all.substr(found.start, offset - found.start);
  const bool isBegun = begun.size() >= 2 || (offset > 0 && all[offset - 1] == '.');
  // A word that is whole must leave Enter to end the line.
  const bool isWhole = contains(mapped(found.items, &Completion::text), begun);
  auto* popup = static_cast<QTreeView*>(completer_.popup());
  if (found.items.empty() || (!asked && (isWhole || (!isBegun && !popup->isVisible())))) {
    popup->hide();
    return;
  }
  wordStart_ = found.start;
  completions_.setRowCount(0);
  for (const Completion& item : found.items) {
    const QList<QStandardItem*> row{new QStandardItem(qt(item.text)), new QStandardItem(qt(item.detail))};
    row[0]->setFont(font());
    row[1]->setFont(textFont(11));
    row[1]->setForeground(theme().faint);
    completions_.appendRow(row);
  }
  constexpr int popupWidth = 520;
  QRect place = cursorRect(cursorAt(wordStart_, wordStart_)).translated(viewport()->pos());
  place.setWidth(popupWidth);
  completer_.complete(place);
  popup->setColumnWidth(0, 190);
  popup->setCurrentIndex(completer_.completionModel()->index(0, 0));
}

void RuleEdit::accept(const QString& completion) {
  QTextCursor word = cursorAt(wordStart_, offsetOf(textCursor()));
  word.insertText(completion);
  setTextCursor(word);
}

void RuleEdit::keyPressEvent(QKeyEvent* event) {
  const bool isOffering = completer_.popup()->isVisible();
  if (isOffering &&
      contains(std::array{Qt::Key_Return, Qt::Key_Enter, Qt::Key_Tab, Qt::Key_Backtab, Qt::Key_Escape}, event->key())) {
    event->ignore();  // The completer takes it.
    return;
  }
  if (isReadOnly()) {
    CodeView::keyPressEvent(event);
  } else if (event->key() == Qt::Key_Space && event->modifiers() == Qt::ControlModifier) {
    complete(true);
  } else if (!editWith(*event)) {
    CodeView::keyPressEvent(event);
    const QString typed = event->text();
    const bool inWord = typed.size() == 1 && (typed[0].isLetterOrNumber() || typed == "_" || typed == ".");
    if (inWord || (isOffering && event->key() == Qt::Key_Backspace)) {
      complete(false);
    } else if (event->key() != Qt::Key_Shift) {
      completer_.popup()->hide();
    }
  }
}

bool RuleEdit::editWith(const QKeyEvent& event) {
  const QString indent(indentWidth, ' ');
  const auto outdent = [](const QString& line) { return line.mid(std::min(indentOf(line), indentWidth)); };
  if (event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter) {
    breakLine();
  } else if (event.key() == Qt::Key_Tab && !textCursor().hasSelection()) {
    insertPlainText(indent);
  } else if (event.key() == Qt::Key_Tab) {
    changeLines([&](const QString& line) { return indent + line; });
  } else if (event.key() == Qt::Key_Backtab) {
    changeLines(outdent);
  } else if (event.key() == Qt::Key_Slash && event.modifiers().testFlag(Qt::ControlModifier)) {
    toggleComment();
  } else {
    if (event.text() == "}" && textCursor().block().text().trimmed().isEmpty()) changeLines(outdent);
    return false;
  }
  return true;
}

void RuleEdit::breakLine() {
  const QString before = textCursor().block().text().left(textCursor().positionInBlock());
  insertPlainText("\n" + QString(indentOf(before) + (before.trimmed().endsWith('{') ? indentWidth : 0), ' '));
  ensureCursorVisible();
}

/// Changes the start of each selected line, so that the selection stays.
void RuleEdit::changeLines(const std::function<QString(const QString&)>& change) {
  QTextCursor cursor = textCursor();
  const int last = document()->findBlock(std::max(cursor.selectionEnd() - 1, cursor.selectionStart())).blockNumber();
  cursor.beginEditBlock();
  for (QTextBlock block = document()->findBlock(cursor.selectionStart());
       block.isValid() && block.blockNumber() <= last; block = block.next()) {
    const QString old = block.text();
    const QString fresh = change(old);
    const auto kept = std::mismatch(old.rbegin(), old.rend(), fresh.rbegin(), fresh.rend()).first - old.rbegin();
    QTextCursor start(block);
    start.setPosition(block.position() + static_cast<int>(old.size() - kept), QTextCursor::KeepAnchor);
    start.insertText(fresh.chopped(kept));
  }
  cursor.endEditBlock();
}

void RuleEdit::toggleComment() {
  const bool removes = document()->findBlock(textCursor().selectionStart()).text().trimmed().startsWith('#');
  changeLines([&](QString line) {
    const qsizetype start = indentOf(line);
    if (!removes) return start == line.size() ? line : line.insert(start, "# ");
    return line.mid(start).startsWith('#') ? line.remove(start, line.mid(start).startsWith("# ") ? 2 : 1) : line;
  });
}

}  // namespace graft::ui
