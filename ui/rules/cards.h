// The parts that the pages about sites are made of.
#pragma once

#include "core/match/site.h"
#include "ui/style/controls.h"

namespace graft::ui {

QLabel* title(const QString& text);
/// The layout inside a new frame, which is its parent widget.
QVBoxLayout* card();
void addRow(QBoxLayout* column, const std::vector<QWidget*>& widgets);
/// The first few lines, each after `sign`.
void addCode(QVBoxLayout* column, const std::vector<std::string>& lines, const QString& sign, Tone tone);
QPushButton* link(const QString& text, std::function<void()> action);
/// The table of a condition that failed, if it is one.
void addParts(QBoxLayout* column, const Difference& difference);

}  // namespace graft::ui
