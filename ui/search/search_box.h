#pragma once

#include "core/inspect/node_search.h"
#include "ui/document/selection.h"
#include "ui/search/suggestions.h"

namespace graft::ui {

/// Finds names, operators and patterns as they are typed. Enter makes a pattern a rule named `query`, so that its near
/// misses are listed too.
class SearchBox : public QLineEdit {
 public:
  SearchBox(Document& document, Selection& selection, QWidget& window);

 private:
  std::string wanted() const { return text().trimmed().toStdString(); }
  void search();
  void show(const SearchHits& result);
  void visit(int row);
  void choose(int row);
  void setQuery(const std::string& pattern);

  Document& document_;
  Selection& selection_;
  Suggestions* suggestions_ = nullptr;
  SearchHits result_;
  /// The text that the result is for; and whether Enter came before the result did.
  std::string searched_;
  bool isImpatient_ = false;
  int visited_ = -1, chosen_ = -1;
};

}  // namespace graft::ui
