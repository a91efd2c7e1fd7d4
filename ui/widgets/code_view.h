#pragma once

#include <QPlainTextEdit>
#include <map>
#include <set>

#include "ui/style/controls.h"

namespace graft::ui {

/// Rule text in colour, beside a gutter with breakpoints, line numbers and notes. Offsets count the bytes of text(), as
/// those of a Span do. What is put at an offset moves with the text as that is edited.
class CodeView : public QPlainTextEdit {
  Q_OBJECT

 public:
  struct Note {
    size_t offset = 0;
    QString text, tip;
    Tone tone = Tone::Faint;
    /// What a click on it does, if anything.
    std::function<void()> open;
  };
  struct Emphasis {
    size_t begin = 0, end = 0;
    Tone tone = Tone::Accent;
    /// A wavy line. Only an error has a background as well.
    bool underlines = false;
    QString tip;
  };

  /// `noteWidth` is in characters.
  explicit CodeView(int noteWidth = 0);

  /// Exactly as it was given, where toPlainText() would change non-breaking spaces.
  std::string text() const;
  void setText(const std::string& text);
  size_t offsetOf(const QTextCursor& cursor) const;
  QTextCursor cursorAt(size_t begin, size_t end) const;
  /// Puts the cursor there, and scrolls only if it must.
  void goTo(size_t offset);
  /// The same for the start of something longer, which is to show as much as fits.
  void goToTop(size_t offset);

  // Each layer is replaced as a whole.
  void setNotes(const std::string& layer, const std::vector<Note>& notes);
  void setEmphases(const std::string& layer, const std::vector<Emphasis>& emphases);
  /// Greys the notes, which belong to an earlier text.
  void setNotesStale(bool stale);
  /// Lines count from 1. Null where the line has none.
  const Note* noteAt(int line) const;
  std::vector<Emphasis> emphases(const std::string& layer) const;

  std::set<int> breakpoints() const;
  void setBreakpoints(const std::set<int>& lines);
  void toggleBreakpoint(int line);

 Q_SIGNALS:
  /// The user has set or removed one, or an edit has moved one.
  void breakpointsChanged();

 protected:
  /// The tip of an emphasis there, if any.
  QString tipAt(const QTextCursor& cursor) const;
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;

 private:
  class Gutter;

  void placeGutter();
  void showEmphases();
  void reportBreakpoints();

  Gutter* gutter_;
  class Highlighter* highlighter_;
  int noteWidth_;
  bool notesAreStale_ = false;
  std::map<std::string, std::vector<std::pair<QTextCursor, Note>>> notes_;
  std::map<std::string, std::vector<std::pair<QTextCursor, Emphasis>>> emphases_;
  std::vector<QTextCursor> breakpoints_;
  std::set<int> reported_;
};

}  // namespace graft::ui
