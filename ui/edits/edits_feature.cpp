#include "ui/edits/edits_feature.h"

#include "core/base/algorithm.h"
#include "core/session/session.h"
#include "ui/edits/dialogs.h"

namespace graft::ui {
namespace {

using Nodes = std::vector<NodeId>;

/// A command that reads something of the model and the picked nodes, and then passes it to a dialog.
template <class Read, class Ask>
std::function<void()> asking(Shell& shell, const Read& read, Ask ask) {
  return [&shell, read, ask] {
    Document* document = &shell.document();
    const auto work = [=, alive = QPointer(&shell), picked = shell.selection().nodes()](Session& session, auto&) {
      const Model& model = session.model();
      Nodes nodes = picked;
      // An earlier command may have taken them away.
      std::erase_if(nodes, [&](NodeId id) { return id.index >= model.nodeCapacity() || !model[id].alive; });
      if (nodes.empty() && !picked.empty()) return;
      document->onWindowThread([=, subject = read(model, nodes)] {
        if (alive) ask(*alive, subject);
      });
    };
    document->task("Reading the model", work);
  };
}

std::vector<std::string> resultsOf(const Model& model, const Nodes& nodes) {
  std::vector<std::string> names;
  for (const NodeId id : nodes) {
    for (const ValueId output : model[id].outputs) {
      if (output && model[output].isUsed() && model[id].graph == Model::mainGraph) names.push_back(model[output].name);
    }
  }
  return names;
}

void addPortCommands(Shell& shell, QMenu& menu) {
  const auto isWhole = [&shell] { return shell.document().isWhole(); };
  const auto add = [&](const QString& text, std::function<void()> run, const QString& help) {
    shell.add(menu, {text, {}, std::move(run), isWhole, {}, help});
  };
  const auto ports = [](const Model& model, const Nodes&) { return portsOf(model); };
  add("&Fix sizes…", asking(shell, ports, askToFix), "Gives dynamic sizes of the inputs a number.");
  add("&Make an axis dynamic…", asking(shell, ports, askToFree), "And mends the Reshapes that repeat its old size.");
  add("Free&ze the weights…", [&shell] { askToFreeze(shell); }, "Makes constants of the weights that are also inputs.");
  add("B&ind an input…", asking(shell, ports, askToBind), "Makes a constant of an input.");
  add("Re&name inputs and outputs…", asking(shell, ports, askToRename), {});
  add("Cu&t the model…", [&shell] { askToCut(shell, {}); }, "Keeps what lies between some values.");
}

void addNodeCommands(Shell& shell, QMenu& menu) {
  const auto hasNode = [&shell] { return shell.document().isWhole() && shell.selection().nodes().size() == 1; };
  const auto hasMainNodes = [&shell] {
    const Document& document = shell.document();
    return document.isWhole() && !shell.selection().nodes().empty() && document.view() &&
           document.view()->framing.graph == Model::mainGraph;
  };
  const auto add = [&](const QString& text, std::function<void()> run, std::function<bool()> isPossible,
                       const QString& help) {
    shell.addToGraphMenu(shell.add(menu, {text, {}, std::move(run), std::move(isPossible), {}, help}));
  };
  const auto node = [](const Model& model, const Nodes& nodes) { return nodeToEdit(model, nodes.back()); };
  const auto start = [](const Model& model, const Nodes& nodes) {
    return CutModel{.from = cutAround(model, nodes).from};
  };
  const auto end = [](const Model& model, const Nodes& nodes) { return CutModel{.to = cutAround(model, nodes).to}; };
  add("&Edit this node…", asking(shell, node, askToEdit), hasNode, "Changes an attribute or a small constant.");
  add("B&ypass this node…", asking(shell, node, askToBypass), hasNode, "Puts one of its inputs in its place.");
  add("Ex&pose as an output…", asking(shell, resultsOf, askToExpose), hasMainNodes, {});
  add("&Start the model here…", asking(shell, start, askToCut), hasMainNodes,
      "What the picked nodes read becomes an input.");
  add("End the model &here…", asking(shell, end, askToCut), hasMainNodes, "Their results become the only outputs.");
  add("E&xtract the selection…", asking(shell, cutAround, askToCut), hasMainNodes, "Keeps only the picked nodes.");
}

}  // namespace

void addEdits(Shell& shell) {
  addPortCommands(shell, shell.menu(Menu::Edit));
  shell.addSeparator(Menu::Edit);
  addNodeCommands(shell, shell.menu(Menu::Edit));
}

void askToComplete(Shell& shell, const ModelEdit& edit) {
  const auto portsInQuestion = [edit](const Model& model, const Nodes&) {
    Ports ports = portsOf(model);
    if (const auto* bind = std::get_if<BindInputs>(&edit)) {
      const std::vector<std::string> names = mapped(bind->bindings, &BindInputs::Binding::input);
      std::erase_if(ports.inputs, [&](const Ports::Port& port) { return !contains(names, port.name); });
    }
    return ports;
  };
  asking(shell, portsInQuestion, std::holds_alternative<BindInputs>(edit) ? askToBind : askToFix)();
}

}  // namespace graft::ui
