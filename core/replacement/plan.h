// What a rewrite would build: operators, types and shapes. Weights are computed only on demand.
#pragma once

#include <deque>
#include <map>

#include "core/ops/call.h"
#include "core/rules/context.h"

namespace graft {

/// Why a planned node cannot be made.
struct Refusal {
  enum class Kind : uint8_t { Opset, Type, Shape };
  Kind kind;
  Span span;
  std::string message;
  /// For Opset: the first one that would do.
  int neededOpset = 0;
};

struct PlannedValue {
  Facts facts;
  /// A value of the model, or a literal, or the output of `node`.
  ValueId existing;
  TensorPtr constant;
  int node = -1;
  bool isConstant = false;
  /// The value of the model that the rewrite has assigned it to.
  ValueId replaces;
};

struct PlannedNode {
  /// In the model's opset, or in the newest if it is computed or refused. Inputs' handles are indices of values.
  Call call;
  /// Indices of values; -1 for an omitted output.
  std::vector<int> outputs;
  /// Its outputs become constants, and it no node.
  bool computed = false;
  std::optional<Refusal> refusal;
  /// What the rewrite gives it, besides what it takes over.
  std::optional<std::string> name;
  std::map<std::string, std::string> metadata;
};

/// Nodes come after those that they read. A plan is valid until the model changes.
class Plan : public Planner {
 public:
  /// Without `computesConstants`, every call becomes a node.
  Plan(const Model& model, GraphId graph, bool computesConstants = true);

  /// What the rule's `within` came to.
  std::optional<double> tolerance;
  /// The names of the nodes that the rewrite removes, which new ones may have again.
  std::vector<std::string> freedNames;

  const Context& context() const { return context_; }
  const PlannedValue& value(int index) const { return values_[index]; }
  const PlannedNode& node(int index) const { return nodes_[index]; }
  size_t valueCount() const { return values_.size(); }

  /// A tensor or literal as a value of the plan, or -1 with `problem` set. A literal takes the type `element`, or
  /// with Unknown the one that it looks like.
  int valueOf(const Datum& datum, DataType element, Datum& problem);
  /// The nodes that these values need, in order.
  std::vector<int> nodesFor(const std::vector<int>& values) const;
  /// The values of the model that these values need.
  std::vector<ValueId> leavesOf(const std::vector<int>& values) const;
  /// A constant value's tensor. Throws where it cannot be computed.
  TensorPtr computed(int index);
  /// Gives a node a literal in place of an input that means the same.
  void setInput(int node, size_t slot, TensorPtr literal);

  /// A node that is spelled for the model's opset already, and stays one even on constants. Inputs and outputs are
  /// indices of values, and an omitted input is -1.
  std::vector<int> addAsWritten(Op op, const std::vector<int>& inputs, std::vector<Attribute> attributes,
                                size_t outputCount, Span span);

  Datum plan(OperatorCall call) override;
  const Facts& factsOf(Planned planned) const override { return values_[planned.index].facts; }
  bool isConstant(Planned planned) const override { return values_[planned.index].isConstant; }
  TensorPtr constantOf(Planned planned) override;
  void label(Planned planned, const std::optional<std::string>& key, const std::string& text) override;
  ValueId replacedBy(Planned planned) const override { return values_[planned.index].replaces; }
  void noteReplaces(int value, ValueId replaced) { values_[value].replaces = replaced; }

 private:
  int add(PlannedValue value);
  int addLiteral(TensorPtr tensor);
  /// Both return Unproven on failure, and else something unbound.
  Datum resolveInputs(const OperatorCall& call, const Form* form, std::vector<Input>& inputs);
  Datum resolveOutputs(OperatorCall& call) const;
  std::optional<Refusal> spell(PlannedNode& node, std::span<const Facts> outputs, Span span);

  Context context_;
  bool computesConstants_;
  std::deque<PlannedValue> values_;
  std::vector<PlannedNode> nodes_;
  std::unordered_map<ValueId, int> existing_;
};

}  // namespace graft
