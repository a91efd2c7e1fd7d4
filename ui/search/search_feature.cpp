#include "ui/search/search_feature.h"

#include "ui/search/command_palette.h"
#include "ui/search/search_box.h"
#include "ui/style/theme.h"

namespace graft::ui {

void addSearch(Shell& shell) {
  Document* document = &shell.document();
  auto* search = new SearchBox(*document, shell.selection(), shell.window());
  search->setMaximumWidth(520);
  auto* name = new ElidedLabel;
  name->setFont(textFont(13, true));
  name->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  QObject::connect(document, &Document::statusChanged, name,
                   [name, document] { name->setText(titleOf(document->status())); });
  auto* rest = new QWidget;
  rest->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  auto* row = new QHBoxLayout(rest);
  row->setContentsMargins(16, 0, 6, 0);
  row->setSpacing(16);
  row->addWidget(search, 5);
  row->addWidget(name, 2);
  shell.toolBar().addWidget(rest);

  auto* palette = new CommandPalette(shell.window());
  shell.addSeparator(Menu::Go);
  const auto find = [search] {
    search->setFocus();
    search->selectAll();
  };
  shell.add(Menu::Go, {"F&ind in the model", {QKeySequence::Find}, find, {}, iconOf(Icon::Search)});
  shell.add(Menu::Go, {"&Command palette…", {QKeySequence("Ctrl+Shift+P"), QKeySequence("Ctrl+K")}, [palette] {
                         palette->open();
                       }});
}

}  // namespace graft::ui
