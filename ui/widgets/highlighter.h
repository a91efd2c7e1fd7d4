#pragma once

#include <QSyntaxHighlighter>

namespace graft::ui {

/// Colours rule text in the theme that is in force; as Python, if the document's `DocumentUrl` names such a file.
class Highlighter : public QSyntaxHighlighter {
 public:
  explicit Highlighter(QTextDocument* document) : QSyntaxHighlighter(document) {}

 protected:
  void highlightBlock(const QString& text) override;

 private:
  void highlightPython(const QString& text);
};

}  // namespace graft::ui
