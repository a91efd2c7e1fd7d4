#include "ui/shell/mismatch_view.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QTimer>
#include <QTreeWidget>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/verify/check_options.h"
#include "core/verify/mismatch_table.h"
#include "ui/shell/shell.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

QTreeWidget* numbersOf(const MismatchTable& table) {
  auto* numbers = new QTreeWidget;
  numbers->setObjectName("mismatch");
  numbers->setRootIsDecorated(false);
  numbers->setUniformRowHeights(true);
  numbers->setFont(codeFont(12));
  const int columns = static_cast<int>(table.columns.size());
  numbers->setColumnCount(columns);
  const auto fill = [&](QTreeWidgetItem& item, const std::vector<std::string>& cells) {
    for (int i = 0; i < columns; ++i) {
      item.setText(i, qt(cells[i]));
      if (i > 0) item.setTextAlignment(i, Qt::AlignRight | Qt::AlignVCenter);
    }
  };
  fill(*numbers->headerItem(), table.columns);
  for (const MismatchTable::Row& row : table.rows) {
    auto* item = new QTreeWidgetItem(numbers);
    fill(*item, row.cells);
    item->setForeground(0, colourOf(Tone::Faint));
    if (row.differs) item->setForeground(columns - 1, colourOf(Tone::Bad));
  }
  numbers->header()->setTextElideMode(Qt::ElideLeft);
  numbers->header()->setStretchLastSection(false);
  numbers->header()->setSectionResizeMode(QHeaderView::Stretch);
  numbers->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  if (QTreeWidgetItem* worst = numbers->topLevelItem(static_cast<int>(table.worstRow))) {
    numbers->setCurrentItem(worst);
    // It has no height until it is laid out.
    QTimer::singleShot(0, numbers, [=] { numbers->scrollToItem(worst, QAbstractItemView::PositionAtCenter); });
  }
  return numbers;
}

void chooseFolderFor(QWidget& parent, const NamedTensors& inputs) {
  // The dialog may outlast the view, which goes with the next snapshot.
  QWidget& window = *parent.window();
  auto* dialog = new QFileDialog(&window, "Save the inputs in a new folder", "inputs");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  QObject::connect(dialog, &QFileDialog::fileSelected, &window, [&window, inputs](const QString& folder) {
    try {
      if (stampOf(pathOf(folder))) fail("{} exists; choose a new name", pathOf(folder).string());
      saveInputs(inputs, pathOf(folder));
    } catch (const Error& error) {
      showError(window, sentence(error.what()));
    }
  });
  dialog->open();
}

}  // namespace

QWidget* mismatchView(const Verification& verdict) {
  constexpr int lowest = 60;
  const MismatchTable table = tableOf(verdict.mismatch.value());
  auto* view = new QWidget;
  auto* column = new QVBoxLayout(view);
  column->setContentsMargins({});
  column->setSpacing(4);
  auto* head = new QHBoxLayout;
  head->addWidget(new ElidedLabel(qt(table.title)), 1);
  if (!verdict.inputs.empty()) {
    QPushButton* save = button("Save the inputs…", [view, inputs = verdict.inputs] { chooseFolderFor(*view, inputs); });
    save->setFlat(true);
    save->setToolTip("Writes the inputs that show the difference, as .npy files.");
    head->addWidget(save);
  }
  column->addLayout(head);
  QTreeWidget* numbers = numbersOf(table);
  numbers->setMinimumHeight(lowest);
  column->addWidget(numbers, 1);
  if (!table.otherInputs.empty())
    column->addWidget(new ElidedLabel(qt("With " + join(table.otherInputs)), Tone::Faint));
  return view;
}

}  // namespace graft::ui
