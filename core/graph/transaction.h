#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {

/// The one way to change a loaded model. Changes take effect at once; unless commit() is called, the destructor
/// takes them back.
class Transaction {
 public:
  Transaction(Model& model, std::string rule);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  const Model& model() const { return model_; }
  Edit& edit() { return edit_; }

  /// A value that nothing defines yet, named `wanted` or close to it.
  ValueId addValue(GraphId graph, const std::string& wanted, Facts facts = {});
  /// The same, to stand for `old`, which is about to go: it gets that one's name if no other graph has it.
  ValueId addSuccessor(GraphId graph, const Value& old);
  /// Takes a name for a new node: runtimes refuse two nodes of one name.
  std::string takeNodeName(const std::string& wanted);
  /// Its outputs must be undefined. It is placed near `node.order`, and later nodes move if they have to.
  NodeId addNode(Node node);
  /// Removes it with its bodies, and leaves its outputs undefined.
  void removeNode(NodeId id);
  void removeGraph(GraphId id);
  /// Defines an undefined value: as an initializer, or as a Constant node where that is not allowed.
  void defineConstant(ValueId value, TensorPtr tensor, int64_t order);
  /// Moves the definition of `value` to a new value, and returns that. `value` keeps its users.
  ValueId detach(ValueId value);
  /// Makes the undefined `value` mean `source`. Its name survives only where it is a graph output.
  void forward(ValueId value, ValueId source, int64_t order);
  void setInput(NodeId node, uint32_t slot, ValueId value);
  void setFacts(ValueId value, Facts facts);
  /// Imports `domain` for `graph`, or changes its version. A new domain is imported for the model too.
  void setOpset(GraphId graph, const std::string& domain, int version);
  void setIrVersion(int64_t version) { record(change::IrVersion{version}); }
  void raiseIrVersion(int64_t version);
  void setTarget(std::shared_ptr<const Target> target) { record(change::ChosenTarget{std::move(target)}); }

  // For edits of a model's interface. They leave facts as they are.
  /// Sets whether a value is an input, and its declared type. Its graph's lists have to be brought in line.
  void declare(ValueId value, bool isInput, std::shared_ptr<const Type> type);
  void setDeclarations(GraphId graph, change::Declarations::List list, std::vector<Declaration> items);
  void removeInitializer(ValueId value);
  /// Hands all that `value` is to a new one of exactly this name, and returns that: a value never changes its name.
  ValueId rename(ValueId value, const std::string& name);

  /// Removes the definitions of those values that have no users, and in turn of what they read.
  void removeUnused(std::vector<ValueId> values);
  /// The same for all that the nodes removed so far read.
  void removeUnusedInputs();

  /// For copying a node with bodies: creates it, lets `fill` make the bodies, and only then adds it.
  NodeId addNode(Node node, const std::function<void(Node&, NodeId)>& fill);
  /// An empty body for `owner`. It comes alive with finishGraph().
  GraphId addGraph(Graph graph);
  void addGraphInput(GraphId graph, Declaration input);
  void finishGraph(GraphId graph, std::vector<Declaration> outputs);

  Edit commit();

 private:
  void record(Change change);
  void moveUses(ValueId from, ValueId to);
  void moveUsersAfter(NodeId producer);

  Model& model_;
  Edit edit_;
  bool committed_ = false;
};

/// Whether forward(value, source) has to add an Identity, so that a graph output keeps its name.
bool needsIdentity(const Model& model, ValueId value, ValueId source);

}  // namespace graft
