// Small widgets that the panels share. All show text as text: a name from a model never becomes markup.
#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>
#include <QTreeView>
#include <functional>

#include "core/verify/verification.h"

namespace graft::ui {

/// Printable, with its line breaks kept.
QString qt(std::string_view text);
/// The same with its first letter in upper case, unless it starts with a name.
QString sentence(std::string_view text);
/// For a tooltip, which Qt would otherwise read as HTML.
QString tooltip(const QString& text);

enum class Tone : uint8_t { Plain, Faint, Accent, Good, Near, Bad };
QColor colourOf(Tone tone);
void setTone(QLabel* label, Tone tone);

Tone toneOf(const Verification& verification);
/// With its sign: "✓ error 2e-07".
QString briefOf(const Verification& verification);
QString sentenceOf(const Verification& verification);
/// The same for the check of a single rewrite.
QString rewriteVerdictOf(const Verification& verification);
/// For a narrow column: "9999", "12k".
QString shortCount(size_t count);

/// Wraps.
QLabel* paragraph(const QString& text, Tone tone = Tone::Plain, bool bold = false);

/// One line, shortened in the middle to fit. It can be selected and copied, whole even where it is shortened.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(const QString& text = {}, Tone tone = Tone::Plain);
  QSize minimumSizeHint() const override;
  /// Makes it a link.
  void onClick(std::function<void()> action);

  /// What to show in place of a text that has no room.
  void setBrief(const QString& brief) { brief_ = brief; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  bool event(QEvent* event) override;

 private:
  bool isCut() const { return sizeHint().width() > width(); }

  std::function<void()> action_;
  QString brief_;
};

QPushButton* button(const QString& text, std::function<void()> action, bool primary = false);

QToolButton* iconButton(QAction* action);
/// In the platform's look. It shows its text only if it has no icon.
QToolButton* toolButton(QAction* action);

/// A tree with roomy rows: a name, and after it narrow columns of numbers.
QTreeView* listOf(QAbstractItemModel& model, const char* name);

/// A scrolling column that is filled anew for each thing that it shows.
class Page : public QScrollArea {
 public:
  Page();

 protected:
  /// The old content is deleted later, so one of its buttons may be the caller.
  QVBoxLayout* startAnew();
};

}  // namespace graft::ui
