#include "ui/search/search_box.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/session/session.h"
#include "ui/style/icons.h"

namespace graft::ui {

SearchBox::SearchBox(Document& document, Selection& selection, QWidget& window)
    : document_(document), selection_(selection) {
  setObjectName("search");
  setPlaceholderText("Find a name, an operator, or a pattern such as Relu(Conv(...))");
  setClearButtonEnabled(true);
  addAction(iconOf(Icon::Search), QLineEdit::LeadingPosition);
  suggestions_ = new Suggestions(*this, window);
  connect(this, &QLineEdit::textChanged, this, [this] {
    isImpatient_ = false;
    if (wanted().empty()) setQuery({});
    search();
  });
  connect(&document, &Document::snapshotChanged, this, [this] {
    // The hits are of the model as it was.
    searched_.clear();
    result_ = {};
    if (suggestions_->isVisible() || isImpatient_) search();
  });
  connect(suggestions_, &Suggestions::visited, this, &SearchBox::visit);
  connect(suggestions_, &Suggestions::chosen, this, &SearchBox::choose);
}

void SearchBox::search() {
  const std::string text = wanted();
  if (text.empty()) {
    result_ = {};
    suggestions_->offer({}, {});
    suggestions_->hide();
    return;
  }
  if (!suggestions_->isVisible() && !isImpatient_) suggestions_->setFooter("Searching…", Tone::Faint);
  document_.query(
      this, Document::Kind::Details, "Searching",
      [text](Session& session, auto& stop) { return searchNodes(session.model(), text, stop); },
      [this, text](const SearchHits& result) {
        if (text == wanted()) show(result);
      });
}

void SearchBox::show(const SearchHits& result) {
  const bool isOpen = suggestions_->isVisible();
  searched_ = wanted();
  if (!result.problem.empty()) {
    // A half-typed pattern keeps the last good result.
    if (isOpen) suggestions_->setFooter("△ " + sentence(result.problem), Tone::Near);
    return;
  }
  result_ = result;
  visited_ = chosen_ = -1;
  std::string footer = result.total == 0 ? "Nothing found" : counted(result.total, "result");
  if (result.total > result.hits.size()) footer += fmt::format(", of which these are the first {}", result.hits.size());
  if (isPattern(searched_)) footer += " · Enter also lists the near misses";
  suggestions_->offer(
      mapped(result.hits,
             [](const SearchHits::Hit& hit) { return Suggestions::Row{qt(hit.op), qt(hit.name), qt(hit.note)}; }),
      qt(footer));
  suggestions_->setVisible(isOpen);
  if (std::exchange(isImpatient_, false)) choose(-1);
}

void SearchBox::visit(int row) {
  if (row < 0 || std::cmp_greater_equal(row, result_.hits.size())) return;
  visited_ = row;
  const std::vector<NodeId> nodes = result_.hits[row].nodes;
  selection_.reveal(nodes);
  selection_.pickNodes(nodes);
}

void SearchBox::choose(int row) {
  if (isPattern(wanted()) && row < 0) {
    setQuery(wanted());
  } else if (searched_ != wanted()) {
    isImpatient_ = true;
    search();
  } else if (result_.hits.empty()) {
    Q_EMIT document_.remarked("No node has that in its name or operator.");
  } else {
    // Enter again goes on to the next.
    visit(row >= 0 && row != chosen_ ? row : (visited_ + 1) % static_cast<int>(result_.hits.size()));
    chosen_ = row;
  }
}

void SearchBox::setQuery(const std::string& pattern) {
  if (pattern.empty() && !(document_.snapshot() && document_.snapshot()->findingsOf("query"))) return;
  if (!pattern.empty()) selection_.pickSiteLater("query", {});
  document_.changeRules([pattern](RuleChoice& choice) {
    if (choice.rules.empty()) choice.rules = {"default"};
    choice.queries.assign(pattern.empty() ? 0 : 1, pattern);
  });
}

}  // namespace graft::ui
