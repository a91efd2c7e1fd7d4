// One dialog for each kind of edit. What they show of the model is read on the engine thread first.
#pragma once

#include "core/edits/node_edits.h"
#include "ui/shell/shell.h"

namespace graft::ui {

struct Ports {
  struct Port {
    std::string name;
    Type type;
  };
  /// Without the weights that are also inputs.
  std::vector<Port> inputs, outputs;
  std::vector<std::string> sizeNames;
};
Ports portsOf(const Model& model);

struct NodeToEdit {
  NodeName name;
  std::string op;
  std::vector<EditableOperand> operands;
  /// Those that are no constants first.
  std::vector<std::pair<size_t, Ports::Port>> inputs;
};
NodeToEdit nodeToEdit(const Model& model, NodeId node);

void askToFix(Shell& shell, const Ports& ports);
void askToFree(Shell& shell, const Ports& ports);
void askToFreeze(Shell& shell);
void askToBind(Shell& shell, const Ports& ports);
void askToRename(Shell& shell, const Ports& ports);
void askToCut(Shell& shell, const CutModel& proposal);
void askToExpose(Shell& shell, const std::vector<std::string>& proposal);
void askToEdit(Shell& shell, const NodeToEdit& node);
void askToBypass(Shell& shell, const NodeToEdit& node);

}  // namespace graft::ui
