#include "core/rewrite/pass.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "core/base/error.h"

namespace graft {
namespace {

/// Forgets what has left the model.
class FadingMemory : public PassMemory {
 public:
  explicit FadingMemory(const Model& model) : model_(model) {}

  std::span<const Occurrence> recall(size_t key) override {
    const auto found = occurrences_.find(key);
    if (found == occurrences_.end()) return {};
    const auto isGone = [&](Occurrence old) {
      return old.value ? !model_[old.value].isDefined() : !model_[old.node].alive;
    };
    found->second.erase(std::remove_if(found->second.begin(), found->second.end(), isGone), found->second.end());
    return found->second;
  }

  void remember(size_t key, Occurrence occurrence) override { occurrences_[key].push_back(occurrence); }

 private:
  const Model& model_;
  absl::flat_hash_map<size_t, absl::InlinedVector<Occurrence, 2>> occurrences_;
};

}  // namespace

Pass::Pass(const Model& model)
    : model_(model), ownMemory_(std::make_unique<FadingMemory>(model)), memory_(ownMemory_.get()) {}

std::vector<NodeId> Pass::roots() const {
  const std::optional<Op> op = onlyOperator();
  if (!op) return model_.nodes();
  std::vector<NodeId> roots = model_.everWith(*op);
  std::erase_if(roots, [&](NodeId id) { return !model_[id].alive; });
  model_.sortNodes(roots);
  return roots;
}

std::unique_ptr<Pass> makePass(std::string_view name, const Model& model) {
  if (name == "fold_constants") return makeFoldConstants(model);
  if (name == "fold_shapes") return makeFoldShapes(model);
  if (name == "dead_code") return makeDeadCode(model);
  if (name == "common_subexpressions") return makeCommonSubexpressions(model);
  if (name == "equal_constants") return makeEqualConstants(model);
  if (name == "known_branch") return makeKnownBranch(model);
  if (name == "inline_functions") return makeInlineFunctions(model);
  if (name == "inline_definition") return makeInlineDefinition(model);
  if (name == "unroll_loop") return makeUnrollLoop(model);
  if (name == "sink_transposes") return makeSinkTransposes(model);
  if (name == "merge_concats") return makeMergeConcats(model);
  fail("there is no pass `{}`", name);
}

void replaceNode(Transaction& transaction, NodeId id, const std::vector<TensorPtr>& constants) {
  const Node& node = transaction.model()[id];
  transaction.removeNode(id);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const ValueId output = node.outputs[i];
    if (!output || !transaction.model()[output].isUsed()) continue;
    transaction.defineConstant(output, movedOutOfMemory(constants[i]), node.order);
    transaction.edit().replaced.push_back({output, output});
  }
}

void replaceNode(Transaction& transaction, NodeId id, const std::vector<ValueId>& values) {
  const Model& model = transaction.model();
  const Node& node = model[id];
  transaction.removeNode(id);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (!node.outputs[i] || !model[node.outputs[i]].isUsed()) continue;
    transaction.forward(node.outputs[i], values[i], node.order);
  }
}

}  // namespace graft
