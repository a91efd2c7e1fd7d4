#pragma once

#include <QSyntaxHighlighter>

namespace graft::ui {

/// Colours rule text in the theme that is in force.
class Highlighter : public QSyntaxHighlighter {
 public:
  explicit Highlighter(QTextDocument* document) : QSyntaxHighlighter(document) {}

 protected:
  void highlightBlock(const QString& text) override;
};

}  // namespace graft::ui
