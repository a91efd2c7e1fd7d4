#include "ui/rules/chosen_sets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollBar>
#include <QTreeWidget>

#include "core/base/algorithm.h"
#include "core/session/set_choice.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

std::string descriptionOf(const Library& library, const std::string& item) {
  if (const RuleSet* set = builtInSet(library, item)) return item + ": " + set->doc;
  for (const Rule* rule : library.builtInRules()) {
    if (rule->name == item) return item + ": " + rule->doc;
  }
  return Path(item).filename().string() + ": Your own rules.";
}

/// One line. A sentence that is cut in the middle says nothing.
QLabel* firstWordsOf(const QString& sentence) {
  constexpr int room = 260;
  auto* label = new ElidedLabel(sentence, Tone::Faint);
  label->setBrief(QFontMetrics(textFont(13)).elidedText(sentence, Qt::ElideRight, room));
  return label;
}

class RuleChooser : public QDialog {
 public:
  RuleChooser(QWidget& window, Document& document)
      : QDialog(&window), document_(document), filter_(new QLineEdit), tree_(new QTreeWidget) {
    setWindowTitle("Choose rules");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(QSize(980, 680).boundedTo(window.size()));
    filter_->setPlaceholderText("Find a set or a rule");
    tree_->setObjectName("chooser");
    tree_->setColumnCount(2);
    tree_->setHeaderHidden(true);
    tree_->setIndentation(14);
    tree_->header()->resizeSection(0, 270);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    auto* column = new QVBoxLayout(this);
    column->addWidget(filter_);
    column->addWidget(tree_);
    column->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(filter_, &QLineEdit::textChanged, this, &RuleChooser::filter);
    connect(&document, &Document::snapshotChanged, this, &RuleChooser::fill);
    connect(tree_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
      document_.switchItem(item->text(0).toStdString(), item->checkState(0) == Qt::Checked);
    });
    fill();
  }

 private:
  void fill() {
    const Snapshot& snapshot = *document_.snapshot();
    const Library& library = *snapshot.library;
    const std::vector<std::string> chosen = itemsOf(snapshot.choice);
    const QSignalBlocker quiet(tree_);
    const int scrolled = tree_->verticalScrollBar()->value();
    tree_->clear();
    const auto groupOf = [&](const QString& title) {
      auto* group = new QTreeWidgetItem(tree_, {title});
      group->setFont(0, textFont(13, true));
      group->setSizeHint(0, {0, 30});
      group->setFirstColumnSpanned(true);
      return group;
    };
    const auto isInForce = [&](const Rule* rule) { return snapshot.findingsOf(rule->name) != nullptr; };
    const auto add = [&](QTreeWidgetItem* group, const std::string& name, const std::string& doc, bool isImplied) {
      auto* item = new QTreeWidgetItem(group, {qt(name), qt(doc)});
      item->setSizeHint(0, {0, 25});
      item->setForeground(1, theme().faint);
      item->setCheckState(0, contains(chosen, name) || isImplied ? Qt::Checked : Qt::Unchecked);
      item->setToolTip(1, tooltip(qt(doc)));
      if (!isImplied || contains(chosen, name)) return;
      item->setFlags(item->flags() & ~Qt::ItemIsUserCheckable);
      item->setForeground(0, theme().faint);
      item->setCheckState(0, Qt::PartiallyChecked);
      item->setToolTip(0, "It is a part of what is chosen.");
    };
    QTreeWidgetItem* complete = groupOf("Complete sets");
    QTreeWidgetItem* parts = groupOf("Their parts");
    QTreeWidgetItem* singles = groupOf("Further rules, one by one");
    for (const RuleSet* set : library.builtInSets()) {
      const bool standsAlone = isComplete(library, *set);
      if (!set->rules.empty())
        add(standsAlone ? complete : parts, set->name, set->doc,
            !standsAlone && std::ranges::all_of(set->rules, isInForce));
    }
    for (const Rule* rule : library.builtInRules()) {
      if (!isInForce(rule) || contains(chosen, rule->name)) add(singles, rule->name, rule->doc, false);
    }
    tree_->expandAll();
    filter();
    tree_->doItemsLayout();
    tree_->verticalScrollBar()->setValue(scrolled);
  }

  void filter() {
    for (QTreeWidgetItemIterator next(tree_); *next; ++next) {
      QTreeWidgetItem& item = **next;
      item.setHidden(item.parent() &&
                     !(item.text(0) + " " + item.text(1)).contains(filter_->text(), Qt::CaseInsensitive));
    }
  }

  Document& document_;
  QLineEdit* filter_;
  QTreeWidget* tree_;
};

}  // namespace

ChosenSets::ChosenSets(Document& document) : document_(document) {
  setObjectName("chosen");
  (new QVBoxLayout(this))->setContentsMargins(14, 10, 10, 4);
  connect(&document, &Document::snapshotChanged, this, &ChosenSets::refresh);
}

void ChosenSets::refresh() {
  const Library& library = *document_.snapshot()->library;
  const std::vector<std::string> chosen = itemsOf(document_.snapshot()->choice);
  if (content_ && chosen == shown_) return;
  shown_ = chosen;
  if (content_) {
    content_->hide();
    content_->deleteLater();
  }
  layout()->addWidget(content_ = new QWidget);
  auto* column = new QVBoxLayout(content_);
  column->setContentsMargins({});
  column->setSpacing(2);
  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(4);
  column->addLayout(buttons);
  column->addSpacing(4);
  std::vector<std::string> withButton{"none"};
  for (const RuleSet* set : library.builtInSets()) {
    if (!isComplete(library, *set)) continue;
    withButton.push_back(set->name);
    const bool isOn = contains(chosen, set->name);
    QPushButton* choose = button(qt(set->name), [this, name = set->name, isOn] { document_.switchItem(name, !isOn); });
    choose->setObjectName("set");
    choose->setCheckable(true);
    choose->setChecked(isOn);
    choose->setToolTip(tooltip(qt(set->doc)));
    buttons->addWidget(choose);
  }
  buttons->addStretch();
  for (const std::string& item : chosen) {
    if (item == "none" && chosen.size() > 1) continue;
    auto* row = new QHBoxLayout;
    column->addLayout(row);
    // Several paragraphs, or one on a low screen, would leave the list of rules no room.
    constexpr int lowWindow = 900;
    const QString description = qt(descriptionOf(library, item));
    const bool isBrief = chosen.size() > 2 || window()->height() < lowWindow;
    row->addWidget(isBrief ? firstWordsOf(description) : paragraph(description, Tone::Faint), 1);
    if (contains(withButton, item)) continue;
    auto* remove = new QAction(iconOf(Icon::Close), qt("Leave out " + Path(item).filename().string()), content_);
    remove->setToolTip(tooltip(remove->text()));
    connect(remove, &QAction::triggered, this, [this, item] { document_.switchItem(item, false); });
    row->addWidget(iconButton(remove), 0, Qt::AlignTop);
  }
}

void chooseRules(QWidget& window, Document& document) {
  if (document.snapshot()) (new RuleChooser(window, document))->open();
}

}  // namespace graft::ui
