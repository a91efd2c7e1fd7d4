#include "ui/edits/dialogs.h"

#include <QFileDialog>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/edits/named_inputs.h"
#include "ui/edits/edit_dialog.h"

namespace graft::ui {
namespace {

using Request = EditDialog::Request;

std::string textOf(const QLineEdit* line) { return line->text().trimmed().toStdString(); }

Request requestFor(ModelEdit edit) {
  return [edit = std::move(edit)](const Model&) { return edit; };
}

QString labelled(const Ports::Port& port) { return qt(port.name + "   " + typeText(port.type)); }

}  // namespace

Ports portsOf(const Model& model) {
  Ports ports{.sizeNames = sizeNamesOf(model)};
  for (const ValueId id : inputsOf(model)) {
    if (!model[id].initializer || model[id].initializer->count() == 1)
      ports.inputs.push_back({model[id].name, model[id].facts.type});
  }
  for (const Declaration& output : model[Model::mainGraph].outputs) {
    if (const Value& value = model[output.value]; !value.isInput)
      ports.outputs.push_back({value.name, value.facts.type});
  }
  return ports;
}

NodeToEdit nodeToEdit(const Model& model, NodeId node) {
  NodeToEdit result{nameOfNode(model, node), model[node].op.name(), editableOperandsOf(model, node)};
  const std::vector<ValueId>& inputs = model[node].inputs;
  for (size_t slot = 0; slot < inputs.size(); ++slot) {
    if (inputs[slot]) result.inputs.push_back({slot, {model[inputs[slot]].name, model[inputs[slot]].facts.type}});
  }
  std::ranges::stable_partition(result.inputs, [&](const auto& input) { return !model[inputs[input.first]].constant; });
  return result;
}

void askToFix(Shell& shell, const Ports& ports) {
  // Each is what goes before the text of its field, as on the command line.
  auto places = mapped(ports.sizeNames, [](const std::string& name) { return std::pair(name, qt(name)); });
  for (const auto& [name, type] : ports.inputs) {
    if (!type.shape && !type.composite) places.emplace_back("'" + name + "'", qt("The shape of " + name));
    for (int64_t axis = 0; axis < type.rank(); ++axis) {
      if ((*type.shape)[axis].isAnonymous())
        places.emplace_back(fmt::format("'{}':{}", name, axis), qt(fmt::format("{}, axis {}", name, axis)));
    }
  }
  auto* dialog = new EditDialog(
      shell, "Fix sizes",
      places.empty() ? "All sizes of this model's inputs are fixed already."
                     : "A size with a name is fixed for all inputs that have it. An empty field stays dynamic.",
      "Fix");
  const auto lines = mapped(places, [&](const auto& place) { return dialog->addLine(place.second, {}, "dynamic"); });
  dialog->start([=]() -> Request {
    std::vector<std::string> texts;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (!textOf(lines[i]).empty()) texts.push_back(places[i].first + "=" + textOf(lines[i]));
    }
    if (texts.empty()) return {};
    return [texts](const Model& model) { return parseFix(model, texts); };
  });
}

void askToFree(Shell& shell, const Ports& ports) {
  auto* dialog = new EditDialog(
      shell, "Make an axis dynamic",
      "Choose the axes that are to share one dynamic size. Reshapes that only repeat the old size are mended.",
      "Make dynamic");
  const QLineEdit* name = dialog->addLine("Name of the size", "batch");
  std::vector<std::pair<std::string, const QComboBox*>> choices;
  Dim first;
  for (const auto& [input, type] : ports.inputs) {
    if (type.rank().value_or(0) == 0) continue;
    QStringList items{qt("stays " + shapeText(type.shape))};
    for (size_t axis = 0; axis < type.shape->size(); ++axis)
      items << qt(fmt::format("axis {}, now {}", axis, (*type.shape)[axis].text()));
    QComboBox* choice = dialog->addChoice(qt(input), items);
    if (choices.empty()) first = type.shape->front();
    if (first.isKnown() && first == type.shape->front()) choice->setCurrentIndex(1);
    choices.emplace_back(input, choice);
  }
  dialog->start([=]() -> Request {
    FreeAxes edit;
    for (const auto& [input, choice] : choices) {
      if (choice->currentIndex() > 0) edit.axes.push_back({input, choice->currentIndex() - 1, textOf(name)});
    }
    return edit.axes.empty() || textOf(name).empty() ? Request() : requestFor(edit);
  });
}

void askToFreeze(Shell& shell) {
  auto* dialog = new EditDialog(shell, "Freeze the weights",
                                "A caller may override a weight that is also an input, so no rule may fold or fuse it. "
                                "This makes constants of all such weights.",
                                "Freeze");
  dialog->start([] { return requestFor(FreezeWeights{}); });
}

void askToBind(Shell& shell, const Ports& ports) {
  auto* dialog = new EditDialog(
      shell, "Bind an input", "The input becomes a constant. One number fills an input whose sizes are fixed.", "Bind");
  const auto labels = mapped(ports.inputs, labelled);
  QComboBox* input = dialog->addChoice("Input", {labels.begin(), labels.end()});
  const auto option =
      std::ranges::find(ports.inputs, 0, [](const Ports::Port& port) { return port.type.rank().value_or(1); });
  if (option != ports.inputs.end()) input->setCurrentIndex(static_cast<int>(option - ports.inputs.begin()));
  QLineEdit* value = dialog->addLine("Value", {}, "16000, or 1, 2, 3, or a .npy file");
  QPushButton* choose = button("Choose a file…", [dialog, value] {
    const QString file = QFileDialog::getOpenFileName(dialog, "Data for the input", {}, "Arrays (*.npy *.npz *.pb)");
    if (!file.isEmpty()) value->setText(file);
  });
  choose->setAutoDefault(false);
  dialog->addRow({}, choose);
  dialog->start([=]() -> Request {
    if (input->currentIndex() < 0 || textOf(value).empty()) return {};
    return [text = "'" + ports.inputs[input->currentIndex()].name + "'=" + textOf(value)](const Model& model) {
      return parseBind(model, {text});
    };
  });
  value->setFocus();
}

void askToRename(Shell& shell, const Ports& ports) {
  auto* dialog = new EditDialog(shell, "Rename inputs and outputs", "An empty field keeps the name.", "Rename");
  std::vector<std::pair<std::string, const QLineEdit*>> lines;
  for (const auto& [list, kind] : {std::pair(&ports.inputs, "input, "), {&ports.outputs, "output, "}}) {
    for (const Ports::Port& port : *list)
      lines.emplace_back(port.name, dialog->addLine(qt(port.name), {}, qt(kind + briefTypeText(port.type))));
  }
  dialog->start([=] {
    RenamePorts edit;
    for (const auto& [name, line] : lines) {
      if (!textOf(line).empty()) edit.names.push_back({name, textOf(line)});
    }
    return requestFor(edit);
  });
}

void askToCut(Shell& shell, const CutModel& proposal) {
  auto* dialog = new EditDialog(
      shell, "Cut the model",
      "Only what lies between these values stays. Write one name to a line, or pick nodes in the graph first.", "Cut");
  const QPlainTextEdit* from = dialog->addNames("From", proposal.from, "the inputs");
  const QPlainTextEdit* to = dialog->addNames("To", proposal.to, "the outputs");
  dialog->start([=] { return requestFor(CutModel{namesIn(*from), namesIn(*to)}); });
}

void askToExpose(Shell& shell, const std::vector<std::string>& proposal) {
  auto* dialog = new EditDialog(shell, "Expose values",
                                "They become further outputs, and no rule may then fuse them away.", "Expose");
  const QPlainTextEdit* values = dialog->addNames("Values", proposal, "one name to a line");
  dialog->start([=] { return requestFor(ExposeValues{namesIn(*values)}); });
}

void askToEdit(Shell& shell, const NodeToEdit& node) {
  const std::string subject = fmt::format("the {} {}", node.op, node.name.label);
  auto* dialog =
      new EditDialog(shell, "Edit a node",
                     node.operands.empty() ? sentence(subject + " has no attribute and no small constant.")
                                           : qt("Changes one attribute or small constant of " + subject + "."),
                     "Set");
  if (node.operands.empty()) {
    dialog->start([] { return Request(); });
    return;
  }
  const auto labels =
      mapped(node.operands, [](const EditableOperand& operand) { return qt(operand.name + "   " + operand.hint); });
  QComboBox* choice = dialog->addChoice("Operand", {labels.begin(), labels.end()});
  QLineEdit* value = dialog->addLine("Value");
  const auto fill = [=](int index) {
    value->setPlaceholderText(node.operands[index].slot ? "" : "the default");
    value->setText(qt(node.operands[index].text));
    value->selectAll();
  };
  QObject::connect(choice, &QComboBox::currentIndexChanged, dialog, fill);
  fill(0);
  dialog->start([=] {
    const EditableOperand& operand = node.operands[choice->currentIndex()];
    return operand.slot ? requestFor(SetConstant{node.name, *operand.slot, textOf(value)})
                        : requestFor(SetAttribute{node.name, operand.name, textOf(value)});
  });
  value->setFocus();
}

void askToBypass(Shell& shell, const NodeToEdit& node) {
  auto* dialog =
      new EditDialog(shell, "Bypass a node",
                     qt(fmt::format("The {} {} goes, and what read its result reads one of its inputs instead.",
                                    node.op, node.name.label)),
                     "Bypass");
  const auto labels = mapped(node.inputs, [](const auto& input) { return labelled(input.second); });
  const QComboBox* choice = dialog->addChoice("Input", {labels.begin(), labels.end()});
  dialog->start([=] {
    return choice->currentIndex() < 0 ? Request()
                                      : requestFor(BypassNode{node.name, node.inputs[choice->currentIndex()].first});
  });
}

}  // namespace graft::ui
