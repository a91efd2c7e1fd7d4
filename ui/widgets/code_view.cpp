#include "ui/widgets/code_view.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>

#include "ui/style/theme.h"
#include "ui/widgets/highlighter.h"

namespace graft::ui {
namespace {

constexpr int dotColumn = 16;

QColor softColourOf(Tone tone) {
  QColor colour = colourOf(tone);
  colour.setAlphaF(tone == Tone::Faint ? 0.12F : 0.24F);
  return colour;
}

/// Turns the offsets of one text into cursors.
class Cursors {
 public:
  explicit Cursors(const CodeView& view) : document_(view.document()), text_(view.text()) {}

  QTextCursor at(size_t begin, size_t end) {
    QTextCursor cursor(document_);
    cursor.setPosition(positionOf(begin));
    cursor.setPosition(positionOf(end), QTextCursor::KeepAnchor);
    return cursor;
  }

 private:
  /// Quick for offsets in rising order.
  int positionOf(size_t offset) {
    offset = std::min(offset, text_.size());
    if (offset < offset_) offset_ = position_ = 0;
    position_ +=
        static_cast<int>(QString::fromUtf8(text_.data() + offset_, static_cast<qsizetype>(offset - offset_)).size());
    offset_ = offset;
    return std::min(position_, document_->characterCount() - 1);
  }

  QTextDocument* document_;
  std::string text_;
  size_t offset_ = 0;
  int position_ = 0;
};

}  // namespace

class CodeView::Gutter : public QWidget {
 public:
  explicit Gutter(CodeView& view) : QWidget(&view), view_(view) {
    setObjectName("gutter");
    setCursor(Qt::PointingHandCursor);
  }

  int numberEnd() const { return dotColumn + digit() * std::max<int>(QString::number(view_.blockCount()).size(), 2); }
  int wantedWidth() const { return numberEnd() + digit() * view_.noteWidth_ + (view_.noteWidth_ > 0 ? 16 : 8); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const Theme& t = theme();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(rect(), t.window);
    const std::set<int> breakpoints = view_.breakpoints();
    for (QTextBlock block = view_.firstVisibleBlock(); block.isValid(); block = block.next()) {
      const double top = view_.blockBoundingGeometry(block).translated(view_.contentOffset()).top();
      if (top > height()) break;
      const QRectF row(0, top, width() - 6, view_.fontMetrics().height());
      const int line = block.blockNumber() + 1;
      if (breakpoints.contains(line)) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(t.bad);
        painter.drawEllipse(QPointF(dotColumn / 2.0, row.center().y()), 4.5, 4.5);
      }
      painter.setFont(view_.font());
      painter.setPen(block == view_.textCursor().block() ? t.text : t.line);
      painter.drawText(QRectF(0, top, numberEnd(), row.height()), Qt::AlignRight | Qt::AlignVCenter,
                       QString::number(line));
      if (const Note* note = view_.noteAt(line)) {
        painter.setFont(codeFont(view_.font().pixelSize(), true));
        painter.setPen(view_.notesAreStale_ ? t.line : colourOf(note->tone));
        painter.drawText(row, Qt::AlignRight | Qt::AlignVCenter, note->text);
      }
    }
  }

  void mousePressEvent(QMouseEvent* event) override {
    if (event->button() != Qt::LeftButton) return;
    const int line = lineAt(event->pos());
    if (event->pos().x() <= numberEnd()) {
      view_.toggleBreakpoint(line);
    } else if (const Note* note = view_.noteAt(line); note && note->open) {
      std::function(note->open)();  // A copy, since it may replace the notes.
    }
  }

  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Note* note = view_.noteAt(lineAt(help->pos()));
    const QString tip = help->pos().x() <= numberEnd() ? "Click to stop at this line when stepping through Apply all."
                        : note                         ? note->tip
                                                       : QString();
    QToolTip::showText(help->globalPos(), tip.isEmpty() ? tip : tooltip(tip), this);
    return true;
  }

 private:
  int digit() const { return view_.fontMetrics().horizontalAdvance('9'); }
  int lineAt(QPoint point) const { return view_.cursorForPosition({0, point.y()}).blockNumber() + 1; }

  CodeView& view_;
};

CodeView::CodeView(int noteWidth)
    : gutter_(new Gutter(*this)), highlighter_(new Highlighter(document())), noteWidth_(noteWidth) {
  setFont(codeFont(12));
  setLineWrapMode(NoWrap);
  setTabStopDistance(2 * fontMetrics().horizontalAdvance(' '));
  connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeView::placeGutter);
  connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeView::reportBreakpoints);
  connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
  connect(this, &QPlainTextEdit::cursorPositionChanged, this, &CodeView::showEmphases);
  placeGutter();
}

std::string CodeView::text() const {
  return document()->toRawText().replace(QChar::ParagraphSeparator, '\n').toStdString();
}

void CodeView::setText(const std::string& text) {
  notes_.clear();
  emphases_.clear();
  breakpoints_.clear();
  reported_.clear();
  setPlainText(QString::fromStdString(text));
  showEmphases();
}

size_t CodeView::offsetOf(const QTextCursor& cursor) const {
  return document()->toRawText().left(cursor.position()).replace(QChar::ParagraphSeparator, '\n').toUtf8().size();
}

QTextCursor CodeView::cursorAt(size_t begin, size_t end) const { return Cursors(*this).at(begin, end); }

void CodeView::goTo(size_t offset) {
  const QTextCursor cursor = cursorAt(offset, offset);
  const int margin = fontMetrics().height();
  const QRect place = cursorRect(cursor);
  horizontalScrollBar()->setValue(0);
  setTextCursor(cursor);
  if (place.top() < 0 || place.bottom() + margin > viewport()->height()) centerCursor();
}

void CodeView::goToTop(size_t offset) {
  goTo(offset);
  verticalScrollBar()->setValue(textCursor().block().firstLineNumber() - 1);
}

void CodeView::setNotes(const std::string& layer, const std::vector<Note>& notes) {
  Cursors cursors(*this);
  auto& placed = notes_[layer] = {};
  for (const Note& note : notes) placed.emplace_back(cursors.at(note.offset, note.offset), note);
  gutter_->update();
}

void CodeView::setEmphases(const std::string& layer, const std::vector<Emphasis>& emphases) {
  Cursors cursors(*this);
  auto& placed = emphases_[layer] = {};
  for (const Emphasis& emphasis : emphases) {
    QTextCursor cursor = cursors.at(emphasis.begin, emphasis.end);
    // An error at the end of a line or of the file has no character of its own.
    if (cursor.selectedText().trimmed().isEmpty()) {
      cursor.setPosition(cursor.selectionStart());
      cursor.movePosition(QTextCursor::PreviousCharacter, QTextCursor::KeepAnchor);
    }
    placed.emplace_back(cursor, emphasis);
  }
  showEmphases();
}

void CodeView::setNotesStale(bool stale) {
  notesAreStale_ = stale;
  gutter_->update();
}

const CodeView::Note* CodeView::noteAt(int line) const {
  const QTextBlock block = document()->findBlockByNumber(line - 1);
  // Of several on one line, the last says how the line ends.
  const Note* found = nullptr;
  for (const auto& [layer, notes] : notes_) {
    for (const auto& [cursor, note] : notes) found = block.contains(cursor.position()) ? &note : found;
  }
  return found;
}

std::vector<CodeView::Emphasis> CodeView::emphases(const std::string& layer) const {
  std::vector<Emphasis> result;
  if (const auto found = emphases_.find(layer); found != emphases_.end()) {
    for (const auto& [cursor, emphasis] : found->second) result.push_back(emphasis);
  }
  return result;
}

QString CodeView::tipAt(const QTextCursor& cursor) const {
  for (const auto& [layer, placed] : emphases_) {
    for (const auto& [range, emphasis] : placed) {
      const bool covers = range.selectionStart() <= cursor.position() && cursor.position() <= range.selectionEnd();
      if (covers && !emphasis.tip.isEmpty()) return emphasis.tip;
    }
  }
  return {};
}

void CodeView::showEmphases() {
  QList<QTextEdit::ExtraSelection> selections(1);
  selections[0].cursor = textCursor();
  selections[0].cursor.clearSelection();
  selections[0].format.setBackground(theme().window);
  selections[0].format.setProperty(QTextFormat::FullWidthSelection, true);
  for (const auto& [layer, placed] : emphases_) {
    for (const auto& [cursor, emphasis] : placed) {
      QTextCharFormat format;
      if (emphasis.underlines) {
        format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        format.setUnderlineColor(colourOf(emphasis.tone));
      }
      if (!emphasis.underlines || emphasis.tone == Tone::Bad) format.setBackground(softColourOf(emphasis.tone));
      selections.append({cursor, format});
    }
  }
  setExtraSelections(selections);
}

std::set<int> CodeView::breakpoints() const {
  std::set<int> lines;
  for (const QTextCursor& cursor : breakpoints_) lines.insert(cursor.blockNumber() + 1);
  return lines;
}

void CodeView::setBreakpoints(const std::set<int>& lines) {
  breakpoints_.clear();
  for (const int line : lines) {
    if (line <= blockCount()) breakpoints_.emplace_back(document()->findBlockByNumber(line - 1));
  }
  reported_ = breakpoints();
  gutter_->update();
}

void CodeView::toggleBreakpoint(int line) {
  std::set<int> lines = breakpoints();
  if (lines.erase(line) == 0) lines.insert(line);
  setBreakpoints(lines);
  Q_EMIT breakpointsChanged();
}

void CodeView::reportBreakpoints() {
  if (std::exchange(reported_, breakpoints()) != breakpoints()) Q_EMIT breakpointsChanged();
}

void CodeView::placeGutter() {
  setViewportMargins(gutter_->wantedWidth(), 0, 0, 0);
  gutter_->setGeometry(contentsRect().left(), contentsRect().top(), gutter_->wantedWidth(), contentsRect().height());
}

void CodeView::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  placeGutter();
}

void CodeView::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() != QEvent::PaletteChange) return;
  highlighter_->rehighlight();
  showEmphases();
}

}  // namespace graft::ui
