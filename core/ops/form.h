// Rules name operands as the newest opset does. A Form says where each of them stands in an older one.
#pragma once

#include "core/ops/schema.h"

namespace graft {

struct Operand {
  std::string name;
  /// Its position among the newest schema's inputs, or -1 for an attribute.
  int position = -1;
  /// The newest schema's description, or the old one's for an attribute that has since been dropped.
  const Parameter* parameter = nullptr;
  const AttributeSpec* spec = nullptr;

  // Where it stands in this opset. It may stand nowhere.
  int slot = -1;
  const AttributeSpec* attribute = nullptr;
  /// What this opset means when it is not given, where the newest opset's default says otherwise.
  Attribute::Content implied;

  bool isAxis = false;
  bool isInput() const { return position >= 0; }
};

struct Form {
  const Schema* own = nullptr;
  const Schema* newest = nullptr;
  /// The newest schema's inputs in order, then the attributes.
  std::vector<Operand> operands;

  const Operand* find(std::string_view name) const;
  /// The operand that a node's input or attribute is.
  const Operand* atSlot(size_t slot) const;
  const Operand* forAttribute(std::string_view name) const;
  bool isVariadic() const { return !newest->inputs.empty() && newest->inputs.back().variadic; }
};

/// Null where the operator is unknown, or does not exist in that opset.
const Form* formOf(Op op, int opset);
const Form* newestForm(Op op);
/// Whether one of `ops` admits an operator whose later inputs stand in other slots in some older opset.
bool mayHaveMovedInputs(std::span<const Op> ops);

}  // namespace graft
