#include "ui/rules/edit_advice.h"

#include "core/base/text.h"

namespace graft::ui {

void addEditAdvice(QVBoxLayout* column, Document& document, const std::vector<EditAdvice>& edits,
                   const std::function<bool(const EditAdvice&)>& concerns) {
  bool isFirst = true;
  for (const EditAdvice& advice : edits) {
    if (!concerns(advice)) continue;
    QPushButton* make = button(
        qt(advice.title), [&document, edit = advice.edit] { document.edit(edit); }, std::exchange(isFirst, false));
    make->setToolTip(tooltip(qt(fmt::format("Apply all then leaves {}. On the command line: {}",
                                            counted(advice.nodesAfter, "node"), advice.option))));
    auto* row = new QHBoxLayout;
    row->setSpacing(10);
    row->addWidget(make);
    row->addWidget(paragraph(qt(counted(advice.sites, "more site matches", "more sites match"))), 1);
    column->addLayout(row);
  }
}

}  // namespace graft::ui
