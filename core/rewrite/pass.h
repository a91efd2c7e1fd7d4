// Built-in passes: rewrites that no pattern can express, since they apply to any operator.
#pragma once

#include <memory>

#include "core/base/assert.h"
#include "core/graph/transaction.h"

namespace graft {

struct PassSite {
  /// The last one is the node that goes or changes.
  std::vector<NodeId> nodes;
  /// What the pass found, for its own use.
  std::vector<ValueId> values;
  bool removesNode = true;
  /// The earlier nodes that it recalled.
  std::vector<NodeId> witnesses;
};

/// A node that a pass has seen, and the value of it that matters, if one does.
struct Occurrence {
  NodeId node;
  ValueId value;
  bool operator==(const Occurrence&) const = default;
};

/// All that a pass remembers from one node to the next.
class PassMemory {
 public:
  PassMemory() = default;
  PassMemory(const PassMemory&) = delete;
  PassMemory& operator=(const PassMemory&) = delete;
  virtual ~PassMemory() = default;

  /// Oldest first, and valid until the next call.
  virtual std::span<const Occurrence> recall(size_t key) = 0;
  virtual void remember(size_t key, Occurrence occurrence) = 0;
};

/// A pass sees each node at least once, and again whenever the node, one of its values or something in its ReadSet
/// changes. One with a memory sees producers first. What it has seen goes in there, but the model changes under it.
class Pass {
 public:
  explicit Pass(const Model& model);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  virtual ~Pass() = default;

  virtual std::optional<PassSite> find(NodeId id) = 0;
  /// Throws where it turns out not to be possible.
  virtual void apply(Transaction& transaction, const PassSite& site) = 0;
  /// Removes what belongs to no node. Called once all rules have settled.
  virtual void sweep(Transaction& /*transaction*/) {}

  /// The operator of all nodes at which find() can find anything, if there is one.
  virtual std::optional<Op> onlyOperator() const { return std::nullopt; }
  /// The live nodes of that operator, or else all, in the model's order.
  std::vector<NodeId> roots() const;
  /// Whether all that its edits do is to let a node read an equal constant. Its sites then have no witnesses.
  virtual bool onlyExchangesEqualConstants() const { return false; }
  /// Without a memory, find() changes nothing, and may be called in any order and ahead of its turn.
  virtual bool hasMemory() const { return false; }
  /// Instead of its own.
  void useMemory(PassMemory& memory) { memory_ = &memory; }

 protected:
  const Model& model() const { return model_; }
  PassMemory& memory() const {
    GRAFT_ASSERT(hasMemory());
    return *memory_;
  }

 private:
  const Model& model_;
  std::unique_ptr<PassMemory> ownMemory_;
  PassMemory* memory_;
};

/// `name` must be one that a built-in file declares with `pass`.
std::unique_ptr<Pass> makePass(std::string_view name, const Model& model);

std::unique_ptr<Pass> makeFoldConstants(const Model& model);
std::unique_ptr<Pass> makeFoldShapes(const Model& model);
std::unique_ptr<Pass> makeDeadCode(const Model& model);
std::unique_ptr<Pass> makeCommonSubexpressions(const Model& model);
std::unique_ptr<Pass> makeEqualConstants(const Model& model);
std::unique_ptr<Pass> makeKnownBranch(const Model& model);
std::unique_ptr<Pass> makeInlineFunctions(const Model& model);
std::unique_ptr<Pass> makeInlineDefinition(const Model& model);
std::unique_ptr<Pass> makeUnrollLoop(const Model& model);
std::unique_ptr<Pass> makeSinkTransposes(const Model& model);
std::unique_ptr<Pass> makeMergeConcats(const Model& model);

/// Removes a node, and gives each of its outputs that is used the constant or the value at the same position.
void replaceNode(Transaction& transaction, NodeId id, const std::vector<TensorPtr>& constants);
void replaceNode(Transaction& transaction, NodeId id, const std::vector<ValueId>& values);

}  // namespace graft
