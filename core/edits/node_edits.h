// What can be edited at a node, and what a selection of nodes is cut out by.
#pragma once

#include "core/edits/model_edit.h"
#include "core/graph/model.h"

namespace graft {

NodeName nameOfNode(const Model& model, NodeId node);

struct EditableOperand {
  std::string name;
  /// For a constant input; nothing for an attribute.
  std::optional<size_t> slot;
  /// As SetAttribute and SetConstant take it. Empty for an attribute that is left to its default.
  std::string text;
  /// "float 1×4", "a whole number; the default is 1".
  std::string hint;
};
/// Its small constants, its attributes of numbers or text, and those that its operator has besides.
std::vector<EditableOperand> editableOperandsOf(const Model& model, NodeId node);

/// The cut that leaves only these nodes of the main graph, and the constants that they need.
CutModel cutAround(const Model& model, const std::vector<NodeId>& nodes);

}  // namespace graft
