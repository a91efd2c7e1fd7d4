#include "ui/style/theme.h"

#include <QApplication>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>
#include <QSvgRenderer>

#include "core/base/algorithm.h"
#include "core/base/resources.h"
#include "core/layout/palette.h"
#include "ui/style/icons.h"

namespace graft::ui {
namespace {

Theme makeTheme(bool dark) {
  const Palette& p = dark ? darkPalette : lightPalette;
  return {p.window,   p.panel, p.canvas,   p.border, p.text,     p.faint, p.line,    p.accent, p.accentSoft,
          p.onAccent, p.good,  p.goodSoft, p.near,   p.nearSoft, p.bad,   p.badSoft, dark};
}

Theme& current() {
  static Theme instance = makeTheme(false);
  return instance;
}

/// Makes a combo box look like a button. A style sheet could do that only with an image file for its arrow.
class Style : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}

  void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                          const QWidget* widget) const override {
    if (control != CC_ComboBox) {
      QProxyStyle::drawComplexControl(control, option, painter, widget);
      return;
    }
    const Theme& t = current();
    const bool isEnabled = option->state.testFlag(State_Enabled);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(isEnabled && option->state.testAnyFlags(State_MouseOver | State_HasFocus) ? t.accent : t.border);
    painter->setBrush(isEnabled ? t.panel : t.window);
    painter->drawRoundedRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    const QRect arrow(option->rect.right() - 19, option->rect.center().y() - 6, 12, 12);
    iconOf(Icon::Down).paint(painter, arrow, Qt::AlignCenter, isEnabled ? QIcon::Normal : QIcon::Disabled);
    painter->restore();
  }

  QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                       const QWidget* widget) const override {
    const QRect rect = QProxyStyle::subControlRect(control, option, part, widget);
    return control == CC_ComboBox && part == SC_ComboBoxEditField ? rect.adjusted(5, 0, -3, 0) : rect;
  }

  QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                         const QWidget* widget) const override {
    return QProxyStyle::sizeFromContents(type, option, size, widget) +
           (type == CT_ComboBox ? QSize(8, 3) : QSize(0, 0));
  }
};

constexpr auto styleSheet = R"(
  QMainWindow, QMenuBar, QStatusBar, QToolBar { background: $window; border: none; }
  QMenuBar { padding: 4px 4px 2px 4px; }
  QMenuBar::item { padding: 3px 9px; border-radius: 4px; }
  QMenuBar::item:selected { background: $accentSoft; }
  QToolBar { padding: 2px 8px 8px 8px; spacing: 6px; border-bottom: 1px solid $border; }
  QStatusBar { border-top: 1px solid $border; }
  QStatusBar::item { border: none; }
  QSplitter::handle { background: $border; }
  QMainWindow::separator { background: $border; width: 1px; height: 1px; }
  QDockWidget::title { background: $window; padding: 7px 12px; border-bottom: 1px solid $border; }
  QMainWindow > QTabBar { background: $window; border-bottom: 1px solid $border; }
  QToolButton#icon { border: none; border-radius: 4px; padding: 4px; background: transparent; }
  QToolButton#icon:hover { background: $accentSoft; }
  QPushButton#chip { background: $accentSoft; border: none; border-radius: 10px; padding: 3px 10px; color: $accent; }
  QPushButton#set { border-radius: 11px; padding: 3px 9px; }
  QPushButton:checked, QPushButton#set:checked { background: $accentSoft; border-color: $accent; color: $accent; }
  #notice { background: $nearSoft; border: 1px solid $near; border-radius: 7px; }
  #popup { background: $panel; border: 1px solid $line; border-radius: 6px; }
  #palette { border-color: $accent; }
  QProgressBar { border: none; border-radius: 2px; background: $border; }
  QProgressBar::chunk { border-radius: 2px; background: $accent; }
  QPushButton, QToolBar QToolButton { background: $panel; border: 1px solid $border; border-radius: 5px; padding: 5px 11px; }
  QToolBar QToolButton { padding: 5px 0 5px 8px; }
  QToolBar QLineEdit QToolButton { border: none; padding: 0; background: transparent; }
  QPushButton:hover, QToolBar QToolButton:hover, QPushButton:focus { border-color: $accent; }
  QPushButton[primary="true"], QToolBar QToolButton[primary="true"] { background: $accent; border-color: $accent; color: $onAccent; }
  QPushButton:disabled, QToolBar QToolButton:disabled { background: $window; border-color: $border; color: $line; }
  QPushButton[flat="true"] { background: transparent; border: none; padding: 2px 4px; color: $accent; }
  QPushButton[flat="true"]:disabled { color: $faint; }
  QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
  QLineEdit { background: $panel; border: 1px solid $border; border-radius: 5px; padding: 5px 8px; }
  QCheckBox::indicator:unchecked { width: 12px; height: 12px; border: 1px solid $line; border-radius: 2px; }
  QLineEdit:focus { border-color: $accent; }
  QTabWidget::pane { border: none; border-top: 1px solid $border; background: $panel; }
  QTabBar::tab { padding: 8px 10px; color: $faint; background: transparent; border-bottom: 2px solid transparent; }
  QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
  QTreeView, QListWidget, QTableView, QTableCornerButton::section, QScrollArea, QPlainTextEdit, #page { background: $panel; border: none; }
  QPlainTextEdit[framed="true"] { border: 1px solid $border; border-radius: 5px; padding: 1px 4px; }
  QPlainTextEdit[framed="true"]:focus { border-color: $accent; }
  QTreeView { outline: none; selection-background-color: $accentSoft; }
  QHeaderView { background: $panel; }
  QHeaderView::section { background: $panel; color: $faint; border: none; padding: 5px 4px 1px 4px; font-size: 11px; }
  #costs QHeaderView::section:first { padding-left: 13px; }
  #card { background: $panel; border: 1px solid $border; border-radius: 7px; }
  QScrollArea#card { padding: 3px; }
  #code { background: $window; border: 1px solid $border; border-radius: 7px; }
  #banner { background: $nearSoft; border-bottom: 1px solid $border; }
  #heading { background: $window; border-top: 1px solid $border; border-bottom: 1px solid $border; }
  QLabel[tone="faint"] { color: $faint; }
  QLabel[tone="accent"] { color: $accent; }
  QLabel[tone="good"] { color: $good; }
  QLabel[tone="near"] { color: $near; }
  QLabel[tone="bad"] { color: $bad; }
  QLabel#badge { background: $bad; color: $onAccent; border-radius: 10px; font-weight: bold; }
  QTableView::corner { background: $panel; border: none; }
  QScrollBar { background: transparent; width: 10px; height: 10px; }
  QScrollBar::handle { background: $border; border-radius: 3px; margin: 2px; min-width: 24px; min-height: 24px; }
  QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page { background: none; width: 0; height: 0; }
)";

}  // namespace

const Theme& theme() { return current(); }

void applyTheme(bool dark) {
  const Theme& t = current() = makeTheme(dark);
  QApplication::setStyle(new Style);
  QApplication::setFont(textFont(13));
  QPalette palette(t.panel, t.window);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, t.text);
    palette.setColor(QPalette::Disabled, role, t.line);
  }
  palette.setColor(QPalette::Base, t.panel);
  palette.setColor(QPalette::ToolTipBase, t.panel);
  palette.setColor(QPalette::Highlight, t.accentSoft);
  palette.setColor(QPalette::PlaceholderText, t.faint);
  palette.setColor(QPalette::Link, t.faint);
  QApplication::setPalette(palette);

  QString sheet = styleSheet;
  const std::initializer_list<std::pair<const char*, QColor>> colours{{"$window", t.window},
                                                                      {"$panel", t.panel},
                                                                      {"$border", t.border},
                                                                      {"$text", t.text},
                                                                      {"$faint", t.faint},
                                                                      {"$line", t.line},
                                                                      {"$accentSoft", t.accentSoft},
                                                                      {"$accent", t.accent},
                                                                      {"$onAccent", t.onAccent},
                                                                      {"$good", t.good},
                                                                      {"$nearSoft", t.nearSoft},
                                                                      {"$near", t.near},
                                                                      {"$bad", t.bad}};
  for (const auto& [name, colour] : colours) sheet.replace(name, colour.name());
  qApp->setStyleSheet(sheet);
}

QFont textFont(int size, bool bold) {
  QFont font = QApplication::font();
  font.setFamilies({"DejaVu Sans", font.family()});
  font.setPixelSize(size);
  font.setBold(bold);
  return font;
}

QFont drawingFont(int size, bool bold) {
  QFont font = textFont(size, bold);
  font.setHintingPreference(QFont::PreferVerticalHinting);
  return font;
}

QFont codeFont(int size, bool bold) {
  QFont font = textFont(size, bold);
  font.setFamilies({"DejaVu Sans Mono", "monospace"});
  return font;
}

QIcon applicationIcon() {
  const auto files = resources();
  QPixmap pixmap(128, 128);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  QSvgRenderer(QByteArrayView(findNamed(files, "desktop/graft.svg")->content).toByteArray()).render(&painter);
  painter.end();
  return {pixmap};
}

}  // namespace graft::ui
