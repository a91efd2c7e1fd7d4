#include "ui/editor/find_bar.h"

#include <QKeyEvent>

#include "core/base/text.h"

namespace graft::ui {

FindBar::FindBar(CodeView& view) : view_(view) {
  wanted_->setObjectName("findText");
  wanted_->setPlaceholderText("Find");
  replacement_->setObjectName("replaceText");
  replacement_->setPlaceholderText("Replace with");
  count_->setObjectName("findCount");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(8, 6, 8, 6);
  row->addWidget(wanted_, 1);
  row->addWidget(count_);
  row->addWidget(button("↑", [this] { next(false); }));
  row->addWidget(button("↓", [this] { next(true); }));
  if (!view.isReadOnly()) {
    row->addWidget(replacement_, 1);
    row->addWidget(button("Replace all", [this] { replaceAll(); }));
  } else {
    replacement_->setParent(this);
    replacement_->hide();
  }
  row->addWidget(button("✕", [this] { dismiss(); }));
  connect(wanted_, &QLineEdit::textChanged, this, [this] {
    QTextCursor start = view_.textCursor();
    start.setPosition(start.selectionStart());
    view_.setTextCursor(start);
    next(true);
    markAll();
  });
  connect(&view, &QPlainTextEdit::textChanged, this, [this] {
    if (isVisible()) markAll();
  });
  hide();
}

void FindBar::open() {
  show();
  const QString selected = view_.textCursor().selectedText();
  if (!selected.isEmpty() && !selected.contains(QChar::ParagraphSeparator)) wanted_->setText(selected);
  wanted_->selectAll();
  wanted_->setFocus();
  markAll();
}

void FindBar::markAll() {
  constexpr size_t mostMarked = 1000;
  const std::string text = lowerCase(view_.text());
  const std::string wanted = lowerCase(wanted_->text().toStdString());
  std::vector<CodeView::Emphasis> marks;
  size_t count = 0;
  for (size_t at = 0; !wanted.empty() && (at = text.find(wanted, at)) != std::string::npos; at += wanted.size()) {
    if (++count <= mostMarked) marks.push_back({at, at + wanted.size(), Tone::Near});
  }
  view_.setEmphases("found", marks);
  count_->setText(wanted.empty() ? QString() : count == 0 ? "none" : QString::number(count));
  setTone(count_, count == 0 ? Tone::Bad : Tone::Faint);
}

void FindBar::next(bool forwards) {
  const QTextDocument::FindFlags flags = forwards ? QTextDocument::FindFlags() : QTextDocument::FindBackward;
  QTextCursor found = view_.document()->find(wanted_->text(), view_.textCursor(), flags);
  if (found.isNull())
    found = view_.document()->find(wanted_->text(), forwards ? 0 : view_.document()->characterCount(), flags);
  if (!found.isNull()) view_.setTextCursor(found);
}

void FindBar::replaceAll() {
  QTextCursor whole(view_.document());
  whole.beginEditBlock();
  for (QTextCursor found = whole; !(found = view_.document()->find(wanted_->text(), found)).isNull();)
    found.insertText(replacement_->text());
  whole.endEditBlock();
}

void FindBar::dismiss() {
  hide();
  view_.setEmphases("found", {});
  view_.setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) {
    dismiss();
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    next(!event->modifiers().testFlag(Qt::ShiftModifier));
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace graft::ui
