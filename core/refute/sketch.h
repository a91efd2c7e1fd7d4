// A small graph as plain data, in the newest opset's terms: easy to vary, and to write as an `example`.
#pragma once

#include <map>
#include <unordered_map>

#include "core/graph/model.h"
#include "core/ops/form.h"
#include "core/rules/syntax.h"

namespace graft::refute {

/// Stands for an omitted input or output.
constexpr int absent = -1;

struct Sketch {
  struct Value {
    /// A Weight is a constant of seeded numbers.
    enum class Kind : uint8_t { Input, Weight, Literal, Result };
    Kind kind = Kind::Input;
    Facts facts;
    TensorPtr literal;

    static Value of(TensorPtr literal);
    static Value of(Kind kind, DataType type, const Sizes& sizes);
    DataType type() const { return facts.type.element; }
    /// With a guess for what is symbolic or unknown.
    Sizes sizes() const;
  };
  struct Node {
    Op op;
    /// Indices of values.
    std::vector<int> inputs, outputs;
    std::map<std::string, TensorPtr, std::less<>> attributes;
    std::string name;
    std::map<std::string, std::string> metadata;

    int input(size_t position) const { return position < inputs.size() ? inputs[position] : absent; }
    void setInput(size_t position, int value);
  };

  int opset = 0;
  /// Those that no node reads or makes are no part of the graph.
  std::vector<Value> values;
  /// Producers first. What nothing reads is an output.
  std::vector<Node> nodes;

  int add(Value value);
  /// Appends a node with new outputs, and infers them. Throws where its inputs do not suit it.
  const Node& add(Node node, size_t outputCount);
  /// The inputs and constants that nodes read, in the order of their first use.
  std::vector<int> leaves() const;
  size_t readerCount(int value) const;
  /// The literal that a node has as an attribute or input, or null.
  TensorPtr literalOf(const Node& node, std::string_view operand) const;
  /// Removes the nodes before `first` that no later one needs.
  void dropUnneededBefore(size_t first);

  /// Changes each known size of the inputs and constants. With `inLists`, the numbers in integer literals too.
  void resize(const std::function<int64_t(int64_t)>& change, bool inLists);
  /// Changes one element type throughout.
  void retype(DataType from, DataType to);
};

/// An input or constant with another type or shape. A literal repeats its numbers as needed.
Sketch::Value remade(const Sketch::Value& leaf, DataType type, const Sizes& sizes);

/// The schema's description of an input, or null.
const Parameter* parameterAt(Op op, size_t position);

/// A sketch, and where a model's values and nodes stand in it.
struct Tracing {
  Sketch sketch;
  std::unordered_map<ValueId, int> values;
  std::unordered_map<NodeId, int> nodes;
};

/// `model` was built from `example`. Throws where an attribute has no literal.
Tracing traceModel(const Model& model, const Example& example);

}  // namespace graft::refute
