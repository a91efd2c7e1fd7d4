#pragma once

#include <QTextEdit>

#include "core/match/site.h"

namespace graft::ui {

/// A rule's text without its examples. For a site, each line is marked as holding or not, and the tokens to blame
/// are highlighted. It is as tall as its text.
class RuleText : public QTextEdit {
 public:
  RuleText(const Rule& rule, const Site* site);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void addLine(Span line, size_t indent, const Site* site, bool counts);
};

}  // namespace graft::ui
