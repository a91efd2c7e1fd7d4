// The parts of a model. Members named `extra` hold the encoded fields that Graft does not interpret, to be written
// back as they came.
#pragma once

#include <string>
#include <vector>

#include "core/base/shared_string.h"
#include "core/graph/attribute.h"
#include "core/graph/op.h"

namespace graft {

/// One input of one node. The node may stand in a graph nested below the value's own.
struct Use {
  NodeId node;
  uint32_t slot = 0;
};

/// What is wrong with a value of a broken model. A value that closes a cycle is read through an undefined copy.
enum class Defect : uint8_t { None, Undefined, DefinedTwice, InCycle };

// In Value and Node, what a walk through the graph reads comes first, so that it touches fewer cache lines.

struct Value {
  // The model keeps this first group of members up to date.
  NodeId producer;
  uint32_t slot = 0;
  /// Set for the output of a Constant node, and for an initializer that neither a caller nor training can change.
  TensorPtr constant;
  /// In no particular order.
  std::vector<Use> uses;
  /// How often graphs list it as an output.
  uint32_t outputCount = 0;

  GraphId graph;
  std::string name;
  Facts facts;
  /// The type that the file declares, if any.
  std::shared_ptr<const Type> declared;
  bool isInput = false;
  /// Defined by something that Graft only carries through, such as a sparse initializer, or by nothing.
  bool isOpaque = false;
  /// Something that Graft only carries through refers to it by name, as a quantisation annotation does. It counts in
  /// `outputCount`, so that it stays as an output would.
  bool isPinned = false;
  Defect defect = Defect::None;
  /// For a sparse initializer: the encoded SparseTensorProto.
  Bytes sparse;
  /// Kept up to date by the model.
  TensorPtr initializer;

  bool isOutput() const { return outputCount > (isPinned ? 1U : 0U); }
  /// Whether the file holds its data, constant or not.
  bool isStored() const { return constant || ((initializer || sparse) && !isInput); }
  bool isUsed() const { return !uses.empty() || outputCount > 0; }
  bool isDefined() const { return producer || initializer || isInput || isOpaque; }
};

struct Node {
  Op op;
  GraphId graph;
  /// Kept up to date by the model.
  bool alive = false;
  /// Greater than the order of every node of the same graph that this one, or a body of it, reads from.
  int64_t order = 0;
  /// An omitted input or output is an empty id.
  std::vector<ValueId> inputs, outputs;
  std::string name;
  std::vector<Attribute> attributes;
  // `overload` and `madeBy` are nearly always empty, and an exporter gives runs of nodes the same `extra`.
  SharedString overload;
  /// The rule that made the node.
  SharedString madeBy;
  SharedString extra;
  /// For each input, where this node stands in the value's `uses`. Kept up to date by the model.
  std::vector<uint32_t> usePositions;

  ValueId input(size_t slot) const { return slot < inputs.size() ? inputs[slot] : ValueId(); }
  const Attribute* attribute(std::string_view wanted) const;
  bool isConstant() const { return op.is("Constant"); }
  std::vector<GraphId> bodies() const;
};

/// A value as a graph's list of inputs, outputs or value_info has it.
struct Declaration {
  ValueId value;
  /// The encoded ValueInfoProto without its name.
  std::string extra;
};

struct OpsetImport {
  std::string domain;
  int64_t version = 0;
};

/// The main graph, the body of a node such as If, or the body of a function.
struct Graph {
  std::string name;
  std::vector<Declaration> inputs, outputs, valueInfo;
  std::string extra;

  /// For the body of a node: that node, and the name of its attribute.
  NodeId owner;
  std::string ownerAttribute;

  bool isFunction = false;
  Op function;
  std::string overload;
  std::vector<Attribute> attributeDefaults;
  /// Of the main graph and of functions; a node's body uses those of the graph around it.
  std::vector<OpsetImport> opsets;

  // The model keeps the members below up to date.
  bool alive = false;
  /// Every node that ever stood in it.
  std::vector<NodeId> everyNode;
};

}  // namespace graft
