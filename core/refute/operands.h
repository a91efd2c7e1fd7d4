// Makes up operands that are likely to suit an operator. Shape inference and the runtime weed out those that do not.
#pragma once

#include "core/refute/dice.h"

namespace graft::refute {

/// What an operand should be like.
struct Wish {
  DataType type = DataType::Float;
  Sizes sizes;
  /// Set where not any numbers will do: for attributes, shapes, axes and the like.
  TensorPtr literal;

  static Wish of(TensorPtr literal);
};

/// An operator's operands, each after those that it has to fit: the first input, attributes, axes, other inputs.
std::vector<const Operand*> inOrderOfChoice(const Form& form);

/// For the input at `position` of a node that has its earlier operands. `result` is the wish for its output.
Wish wishForInput(const Sketch& sketch, const Sketch::Node& node, size_t position, const Wish& result, Dice& dice);

/// Null where the attribute is best left out.
TensorPtr drawAttribute(const Sketch& sketch, const Sketch::Node& node, const AttributeSpec& spec, Dice& dice);

/// An input or a constant, as wished.
Sketch::Value drawLeaf(const Wish& wish, bool constant, Dice& dice);

}  // namespace graft::refute
