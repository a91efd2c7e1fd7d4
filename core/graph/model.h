#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph/edit.h"
#include "core/graph/entities.h"
#include "core/graph/name_table.h"

namespace graft {

/// Why a model cannot be run, rewritten or saved. It can still be looked at.
struct ModelFault {
  std::string message;
  /// Where it shows, if at a node.
  NodeId node;
  /// The data file that is missing, if that is the fault.
  std::string missingFile;
};

/// The entities of a model that may have changed, oldest first and with repeats.
struct ChangeJournal {
  std::vector<NodeId> nodes;
  std::vector<ValueId> values;
  std::vector<GraphId> graphs;
};

/// All graphs, nodes and values of an ONNX model. Removed ones stay in the tables, not alive, so ids and references
/// stay valid. Any number of threads may read a model that nobody changes.
///
/// A loaded model is changed only through a Transaction. The rest of the mutable interface is for building one.
class Model {
 public:
  static constexpr GraphId mainGraph{0};
  /// The gap that loading leaves between the orders of neighbouring nodes.
  static constexpr int64_t orderStep = 1 << 20;

  int64_t irVersion = 0;
  /// The device that rewrites have to keep to, if any. It is not saved.
  std::shared_ptr<const Target> target;
  bool hadExternalData = false;
  /// The files that it was read from: its own, and then those of its external data.
  std::vector<std::shared_ptr<const InputFile>> files;
  std::vector<ModelFault> faults;
  /// Encoded fields of the ModelProto that Graft does not interpret.
  std::string extra;

  /// One with the same ids, to be changed without a trace in this one. They share their tensors.
  Model copy() const;

  const Node& operator[](NodeId id) const { return *nodes_[id.index]; }
  const Value& operator[](ValueId id) const { return *values_[id.index]; }
  const Graph& operator[](GraphId id) const { return *graphs_[id.index]; }
  size_t nodeCapacity() const { return nodes_.size(); }
  size_t valueCapacity() const { return values_.size(); }
  size_t graphCapacity() const { return graphs_.size(); }
  /// For a copy in another process. It grows from the first call on, with trials and undoing too, and ends with the
  /// model.
  std::shared_ptr<const ChangeJournal> journal() const;

  /// The live graphs, the main one first.
  std::vector<GraphId> graphs() const;
  /// The live nodes of one graph, producers first.
  std::vector<NodeId> nodesOf(GraphId graph) const;
  /// The live nodes of all graphs.
  std::vector<NodeId> nodes() const;
  /// The nodes that ever had this operator. Some may not be alive.
  const std::vector<NodeId>& everWith(Op op) const;
  /// Live nodes other than Constant, in all graphs and functions.
  size_t nodeCount() const { return nodeCount_; }
  /// The bytes of all initializers and Constant nodes.
  uint64_t weightBytes() const;

  /// A total order on nodes in which, within one graph, producers come first.
  bool before(NodeId a, NodeId b) const;
  void sortNodes(std::vector<NodeId>& nodes) const;

  /// The graph around a node's body; nothing for the main graph and for functions.
  GraphId parentOf(GraphId graph) const;
  /// The main graph or the function that `graph` is, or lies in.
  GraphId rootOf(GraphId graph) const;
  /// The node of `graph` that is `node` or has it in a body.
  NodeId ancestorIn(GraphId graph, NodeId node) const;
  /// The version of `domain` in force in `graph`, or 0.
  int opset(GraphId graph = mainGraph, std::string_view domain = {}) const;
  /// The function that `node` calls, if it calls one.
  GraphId calleeOf(const Node& node) const;

  enum class Names : uint8_t { OfValues, OfNodes };
  /// `wanted` if nothing has ever had that name, or else `wanted` with a number.
  std::string unusedName(const std::string& wanted, Names names = Names::OfValues) const;
  /// Whether several values, in different graphs, have had this name.
  bool isNameRepeated(const std::string& name) const;

  void undo(Edit& edit);
  void redo(Edit& edit);

  /// New entities are not alive, and a new value's name is not yet taken.
  NodeId create(Node node);
  ValueId create(Value value);
  GraphId create(Graph graph);
  /// Makes room for so many more names.
  void reserveNames(size_t count) { names_.reserve(names_.size() + count); }
  Node& mutate(NodeId id) { return *nodes_[noted(&ChangeJournal::nodes, id).index]; }
  Value& mutate(ValueId id) { return *values_[noted(&ChangeJournal::values, id).index]; }
  Graph& mutate(GraphId id) { return *graphs_[noted(&ChangeJournal::graphs, id).index]; }
  /// Swaps the state that `change` holds with the model's.
  void exchange(Change& change);
  void set(Change change) { exchange(change); }

  static size_t nameHash(const std::string& name, Names names = Names::OfValues) {
    return std::hash<std::string>{}(name) + static_cast<size_t>(names);
  }

 private:
  template <class Key>
  Key noted(std::vector<Key> ChangeJournal::* list, Key id) {
    if (journal_) [[unlikely]]
      (*journal_.*list).push_back(id);
    return id;
  }
  void setAlive(NodeId id, bool alive);
  void setAlive(GraphId id, bool alive);
  void swapDeclared(change::Declared& change);
  void swapDeclarations(change::Declarations& change);
  void setTensors(Value& value, TensorPtr initializer, TensorPtr constant);
  void linkInput(NodeId id, uint32_t slot);
  void unlinkInput(NodeId id, uint32_t slot);
  void linkOutput(NodeId id, uint32_t slot);
  void unlinkOutput(NodeId id, uint32_t slot);

  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<std::unique_ptr<Value>> values_;
  std::vector<std::unique_ptr<Graph>> graphs_;
  std::vector<std::vector<NodeId>> byOp_;
  std::unordered_multimap<Op, GraphId> functions_;
  NameTable names_;
  size_t nodeCount_ = 0;
  /// By graph.
  std::vector<uint64_t> weightBytes_;
  mutable std::shared_ptr<ChangeJournal> journal_;
};

}  // namespace graft
