#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>

namespace graft::ui {

struct Theme {
  QColor window, panel, canvas, border, text, faint, line;
  QColor accent, accentSoft, onAccent;
  QColor good, goodSoft, near, nearSoft, bad, badSoft;
  bool isDark = false;
};

/// The colours in force.
const Theme& theme();

/// Styles the whole application, light or dark.
void applyTheme(bool dark);

/// Sizes are in pixels, as the layout's are.
QFont textFont(int size, bool bold = false);
/// The same for text that is zoomed: its letters keep their places at any scale.
QFont drawingFont(int size, bool bold = false);
QFont codeFont(int size, bool bold = false);

QIcon applicationIcon();

}  // namespace graft::ui
