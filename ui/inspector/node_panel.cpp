#include "ui/inspector/node_panel.h"

#include <QPointer>

#include "core/session/session.h"
#include "ui/document/scene.h"
#include "ui/shell/tensor_card.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

QLabel* labelOf(const Details::Row& row) {
  constexpr int widestLabel = 130;
  auto* label = new ElidedLabel(qt(row.label), Tone::Faint);
  label->setMinimumWidth(std::min(label->sizeHint().width(), widestLabel));
  label->setMaximumWidth(widestLabel);
  if (!row.help.empty()) label->setToolTip(tooltip(qt(row.help)));
  return label;
}

}  // namespace

NodePanel::NodePanel(Document& document, Selection& selection) : document_(document), selection_(selection) {
  setObjectName("inspector");
  startAnew();
  connect(&selection, &Selection::nodeChanged, this, [this] {
    isOutdated_ = true;
    ask();
  });
}

void NodePanel::setInSight(bool inSight) {
  isInSight_ = inSight;
  ask();
}

void NodePanel::ask() {
  if (!isInSight_ || !std::exchange(isOutdated_, false)) return;
  const ModuleId module = document_.scene() ? selection_.module() : ModuleId();
  const auto read = [module, scene = document_.scene(), nodes = selection_.nodes()](Session& session, auto&) {
    const Model& model = session.model();
    if (module) return detailsOf(model, scene->nodesIn(module), graft::pathOf(scene->picture().modules, module));
    if (nodes.size() > 1) return detailsOf(model, nodes, "Selection");
    if (nodes.empty() || nodes[0].index >= model.nodeCapacity() || !model[nodes[0]].alive) return detailsOf(model);
    return session.detailsOf(nodes[0]);
  };
  document_.query(this, Document::Kind::Details, "Reading the node", read,
                  [this](const Details& details) { show(details); });
}

void NodePanel::addRow(QGridLayout& grid, const Details::Row& row) {
  auto* text = new ElidedLabel(qt(row.text));
  text->setBrief(qt(row.brief));
  const int line = grid.rowCount();
  const int first = row.label.empty() ? 0 : 1;
  if (!row.label.empty()) grid.addWidget(labelOf(row), line, 0);
  grid.addWidget(text, line, first, 1, 2 - first);
  if (!row.note.empty())
    grid.addWidget(paragraph((row.weight ? "▸ " : "") + qt(row.note), Tone::Faint), line + 1, first, 1, 2 - first);
  if (row.graph) text->onClick([this, graph = row.graph] { document_.show(graph); });
  if (row.node) {
    text->onClick([this, node = row.node] {
      selection_.reveal({node});
      selection_.pickNode(node);
    });
  }
  if (!row.weight) return;
  // The line for the card is kept free.
  grid.setRowMinimumHeight(line + 2, 0);
  const QString name = text->text();
  text->setToolTip(tooltip(name + "\nShow its statistics, histogram and values"));
  text->onClick([this, &grid, name, line, weight = row.weight, card = std::make_shared<QPointer<QWidget>>()] {
    if (*card) {
      delete *card;
      return;
    }
    grid.addWidget(*card = new TensorCard(document_, weight, name), line + 2, 0, 1, 2);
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
    for (const Details::Row& row : section.rows) addRow(*grid, row);
  }
  if (!details.doc.empty()) {
    column->addSpacing(8);
    column->addWidget(paragraph(qt(details.docTitle), Tone::Plain, true));
    // It comes from the ONNX library or from Graft, never from the model.
    QLabel* doc = paragraph(qt(details.doc).trimmed(), Tone::Faint);
    doc->setTextFormat(Qt::MarkdownText);
    column->addWidget(doc);
  }
  column->addStretch();
}

}  // namespace graft::ui
