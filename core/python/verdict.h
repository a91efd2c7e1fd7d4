// What the helper process says of a rule at one node. A `line` is one of the rule's translation, counted from 0.
#pragma once

#include "core/graph/model.h"

namespace graft::python {

/// A range of bytes in one of a module's files.
struct Place {
  size_t file = 0;
  uint32_t begin = 0, end = 0;
};

struct Difference {
  /// As the JSON output has it.
  std::string kind;
  NodeId node;
  /// For `other_use`.
  ValueId value;
  NodeId other;
  std::optional<Place> place;
  std::string message, expected, found, traceback;
};

/// An input of a new node, or a result: a value of the model, a new constant, a new node's output, or nothing.
struct Operand {
  ValueId value;
  TensorPtr tensor;
  int node = -1;
  size_t output = 0;
};

/// In the spelling of the model's opset.
struct NewNode {
  Op op;
  std::vector<Operand> inputs;
  std::vector<Attribute> attributes;
  size_t outputs = 1;
};

struct Binding {
  std::string name;
  /// Or else it is an attribute.
  ValueId value;
  Attribute::Content content;
};

struct LaidNode {
  NodeId node;
  /// -1 where onnxscript does not say.
  int line = -1;
};

struct Verdict {
  /// None where the pattern does not lie there.
  std::vector<LaidNode> nodes;
  std::vector<Binding> bindings;
  std::vector<Difference> differences;
  bool passesCheck = false;
  /// Each comes after those that it reads.
  std::vector<NewNode> made;
  std::vector<std::pair<ValueId, Operand>> results;
  /// Set once the rule has hung or ended its process. It is not run again.
  std::string failure;
};

}  // namespace graft::python
