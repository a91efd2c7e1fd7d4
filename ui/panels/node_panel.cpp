#include "ui/panels/node_panel.h"

#include "ui/style/theme.h"

namespace graft::ui {

NodePanel::NodePanel(Document& document, Selection& selection) : document_(document), selection_(selection) {
  setObjectName("inspector");
  startAnew();
  connect(&selection, &Selection::nodeChanged, this, [this] {
    if (document_.snapshot())
      document_.askDetails(selection_.node(), [this](const Details& details) { show(details); });
  });
}

void NodePanel::show(const Details& details) {
  QVBoxLayout* column = startAnew();
  auto* title = new ElidedLabel(qt(details.title));
  title->setFont(textFont(14, true));
  auto* heading = new QHBoxLayout;
  heading->addWidget(title, 1);
  if (details.node)
    heading->addWidget(button("Why not here?", [this, node = details.node] { Q_EMIT selection_.whyNotWanted(node); }));
  column->addLayout(heading);
  column->addWidget(new ElidedLabel(qt(details.subtitle), Tone::Faint));

  auto* grid = new QGridLayout;
  grid->setHorizontalSpacing(14);
  grid->setVerticalSpacing(3);
  grid->setColumnStretch(1, 1);
  column->addLayout(grid);
  for (const Details::Section& section : details.sections) {
    QLabel* name = paragraph(qt(section.title), Tone::Plain, true);
    name->setContentsMargins(0, 10, 0, 2);
    grid->addWidget(name, grid->rowCount(), 0, 1, 2);
    for (const Details::Row& row : section.rows) {
      auto* label = new ElidedLabel(qt(row.label), Tone::Faint);
      label->setMinimumWidth(std::min(label->sizeHint().width(), 130));
      label->setMaximumWidth(130);
      auto* text = new ElidedLabel(qt(row.text));
      if (row.graph) text->onClick([this, graph = row.graph] { document_.show(graph); });
      if (row.node) {
        text->onClick([this, node = row.node] {
          selection_.reveal({node});
          selection_.pickNode(node);
        });
      }
      const int line = grid->rowCount();
      grid->addWidget(label, line, 0);
      grid->addWidget(text, line, 1);
      if (!row.note.empty()) grid->addWidget(paragraph(qt(row.note), Tone::Faint), line + 1, 1);
    }
  }
  if (!details.doc.empty()) {
    column->addSpacing(8);
    column->addWidget(paragraph("Specification", Tone::Plain, true));
    // It comes from the ONNX library, never from the model.
    QLabel* doc = paragraph(qt(details.doc).trimmed(), Tone::Faint);
    doc->setTextFormat(Qt::MarkdownText);
    column->addWidget(doc);
  }
  column->addStretch();
}

}  // namespace graft::ui
