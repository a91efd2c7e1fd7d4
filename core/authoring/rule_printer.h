// How the nodes of a model are written in the rule language. Private to core/authoring.
#pragma once

#include <set>

#include "core/ops/call.h"

namespace graft::authoring {

/// An input or an attribute, as the newest opset has it.
struct Argument {
  /// Empty where its position tells.
  std::string keyword;
  /// Empty for an attribute, and for an omitted input.
  ValueId value;
  /// For an attribute: its literal, or nothing where the language has none.
  std::optional<std::string> literal;
  const Operand* operand = nullptr;
};

/// Those that say more than the defaults do.
std::vector<Argument> argumentsOf(const Model& model, NodeId node);

/// `Conv`, `com.microsoft.Gelu`, or `my.domain."fused_op"`.
std::string spell(Op op);
std::string spellText(std::string_view text);
/// A number or nested lists of them. Nothing for a tensor with more elements, or with one that has no literal.
std::optional<std::string> spellTensor(const Tensor& tensor, int64_t mostElements);

/// The lines of an example that give the maker of `value` a name, unless that is empty, and metadata.
std::vector<std::string> labelLines(const std::string& value, const std::string& name,
                                    const std::map<std::string, std::string>& metadata);

/// "ReduceMean" as "reduce_mean", with nothing that a name may not have.
std::string snakeCase(std::string_view text);

/// `wanted`, with a number if it is taken.
std::string unusedName(const std::string& wanted, const std::vector<std::string>& taken);

/// Gives out names that neither repeat nor mean anything to the language.
class Names {
 public:
  std::string take(const std::string& wanted);
  /// For a constant: the last word of its own name if that is one, such as "bias", or else its operand's.
  std::string takeFor(const Value& constant, const Operand* operand);

 private:
  std::set<std::string> taken_;
};

/// The nodes, each once, producers first, and without those that only hold a constant.
std::vector<NodeId> operatorsAmong(const Model& model, std::vector<NodeId> nodes);

/// Whether one of `nodes` reads the value, and whether anything else does.
struct Readers {
  bool inside = false, outside = false;
};
Readers readersOf(const Model& model, ValueId value, const std::vector<NodeId>& nodes);

/// Names the outputs of `nodes`: `y` for those that none of them reads, the others after their operator. The result
/// has each node's targets, as they stand before its `=`.
std::vector<std::string> nameOutputs(const Model& model, const std::vector<NodeId>& nodes, Names& names,
                                     std::unordered_map<ValueId, std::string>& named);

}  // namespace graft::authoring
