// Follows what one branch of an If gives through the nodes that are then sure to run, without changing the model.
#include <set>

#include "core/ops/infer.h"
#include "core/ops/infer_control.h"
#include "core/ops/infer_model.h"

namespace graft {
namespace {

class Supposition {
 public:
  explicit Supposition(const Model& model) : model_(model) {}

  bool fails(NodeId start, GraphId branch) {
    constexpr int mostNodes = 200;
    const GraphId graph = model_[start].graph;
    takeOutputs(start, branch);
    std::set<std::pair<int64_t, NodeId>> pending;
    NodeId next = start;
    for (int i = 0; i < mostNodes; ++i) {
      for (const ValueId output : model_[next].outputs) {
        for (const Use& use : output ? std::span(model_[output].uses) : std::span<const Use>()) {
          if (const NodeId user = model_.ancestorIn(graph, use.node)) pending.emplace(model_[user].order, user);
        }
      }
      if (pending.empty()) break;
      next = pending.extract(pending.begin()).value().second;
      if (!run(next)) return true;
    }
    return false;
  }

 private:
  const Facts& factsOf(ValueId value) const {
    const auto found = supposed_.find(value);
    return found == supposed_.end() ? model_[value].facts : found->second;
  }

  void takeOutputs(NodeId owner, GraphId branch) {
    const std::vector<ValueId>& outputs = model_[owner].outputs;
    for (size_t i = 0; i < std::min(outputs.size(), model_[branch].outputs.size()); ++i) {
      if (outputs[i]) supposed_[outputs[i]] = Facts(factsOf(model_[branch].outputs[i].value));
    }
  }

  /// False where the node provably fails.
  bool run(NodeId id) {
    const Node& node = model_[id];
    if (node.op.is("If") && node.input(0)) {
      const GraphId branch = takenBranch(node, factsOf(node.inputs[0]));
      if (!branch) return true;
      if (!std::ranges::all_of(model_.nodesOf(branch), [&](NodeId inner) { return run(inner); })) return false;
      takeOutputs(id, branch);
      return true;
    }
    if (node.isConstant()) return true;
    Call call(model_, id);
    for (Input& input : call.inputs) {
      if (input) input.facts = &factsOf(ValueId{input.handle});
    }
    Inferred inferred = infer(call);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i]) supposed_[node.outputs[i]] = std::move(inferred.outputs[i]);
    }
    return inferred.error.empty();
  }

  const Model& model_;
  std::unordered_map<ValueId, Facts> supposed_;
};

}  // namespace

bool branchLeadsToError(const Model& model, NodeId node, GraphId branch) {
  return Supposition(model).fails(node, branch);
}

}  // namespace graft
