// Removes the nodes, initializers and functions that no output needs.
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/ops/definition.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

class DeadCode : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    const Node& node = model()[id];
    // A node without outputs is there for its effects.
    const auto isUsed = [&](ValueId output) { return output && model()[output].isUsed(); };
    if (!firstOutput(node) || std::ranges::any_of(node.outputs, isUsed)) return std::nullopt;
    return PassSite{{id}};
  }

  void apply(Transaction& transaction, const PassSite& site) override { transaction.removeNode(site.nodes[0]); }

  void sweep(Transaction& transaction) override {
    std::unordered_set<GraphId> called;
    for (std::vector<GraphId> pending{Model::mainGraph}; !pending.empty();) {
      const GraphId graph = pending.back();
      pending.pop_back();
      for (const NodeId id : model()[graph].everyNode) {
        if (!model()[id].alive) continue;
        append(pending, bodiesOf(model(), id));
        const auto call = [&](GraphId callee) {
          if (callee && called.insert(callee).second) pending.push_back(callee);
        };
        call(model().calleeOf(model()[id]));
        if (!hasDeclaredBody(model(), model()[id])) continue;
        for (const Op op : operatorsWithin(model()[id].op)) call(model().calleeOf({.op = op}));
      }
    }
    for (const GraphId graph : model().graphs()) {
      if (model()[graph].isFunction && !called.contains(graph)) transaction.removeGraph(graph);
    }
    std::vector<ValueId> unused;
    for (uint32_t i = 0; i < model().valueCapacity(); ++i) {
      if (const Value& value = model()[ValueId{i}]; value.initializer && !value.isUsed()) unused.push_back({i});
    }
    transaction.removeUnused(std::move(unused));
  }
};

}  // namespace

std::unique_ptr<Pass> makeDeadCode(const Model& model) { return std::make_unique<DeadCode>(model); }

}  // namespace graft
