#include "ui/canvas/copying.h"

#include <QClipboard>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/inspect/excerpt.h"
#include "core/session/session.h"

namespace graft::ui {
namespace {

using TextOf = std::string (*)(const Model&, std::vector<NodeId>);

std::string namesOf(const Model& model, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return id.index >= model.nodeCapacity() || !model[id].alive; });
  return join(mapped(nodes, [&](NodeId id) { return labelOf(model, id); }), "\n");
}

/// The picked module's nodes, the picked nodes, or else the picked site's.
std::vector<NodeId> subjectOf(const Selection& selection, const Scene& scene) {
  if (selection.module()) return scene.nodesIn(selection.module());
  return selection.nodes().empty() && selection.site() ? selection.site()->nodes : selection.nodes();
}

}  // namespace

void addCopying(Shell& shell, Canvas& canvas) {
  Document* document = &shell.document();
  const Selection* selection = &shell.selection();
  const auto add = [&](const QString& text, TextOf textOf, const QString& help) {
    const auto copy = [=, view = &canvas] {
      const std::vector<NodeId> nodes = subjectOf(*selection, view->scene());
      document->task("Copying", [=](Session& session, auto&) {
        document->onWindowThread([=, copied = textOf(session.model(), nodes)] {
          QGuiApplication::clipboard()->setText(QString::fromStdString(copied));
          Q_EMIT document->remarked(QString::fromStdString("Copied " + counted(nodes.size(), "node") + "."));
        });
      });
    };
    const auto hasSubject = [selection] { return selection->module() || selection->node() || selection->site(); };
    QAction* action = shell.add(Menu::Edit, {text, {}, copy, hasSubject, {}, help});
    shell.addToGraphMenu(action);
    return action;
  };
  shell.addSeparator(Menu::Edit);
  // The keys are the canvas's own, so that they still copy the text of a label or a list.
  QObject::connect(
      &canvas, &Canvas::copyWanted,
      add("&Copy as ONNX text", excerptText, "What is picked, as a model of its own. Ctrl+C on the graph."),
      &QAction::trigger);
  add("Copy the &names", namesOf, "Those of the picked nodes' first outputs.");
}

}  // namespace graft::ui
