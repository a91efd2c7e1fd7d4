// Merges a large tree of Concats at once. `concat_concat` would build the wide one anew for each, in quadratic time.
#include "core/graph/read_set.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

constexpr size_t fewestMerged = 16;

class MergeConcats : public Pass {
 public:
  using Pass::Pass;

  std::optional<Op> onlyOperator() const override { return Op("Concat"); }

  std::optional<PassSite> find(NodeId id) override {
    if (!isPlainConcat(id) || mergesIntoItsUser(id)) return std::nullopt;
    PassSite site;
    const std::vector<ValueId>& inputs = model()[id].inputs;
    for (std::vector<ValueId> pending(inputs.rbegin(), inputs.rend()); !pending.empty();) {
      const ValueId input = pending.back();
      pending.pop_back();
      const NodeId maker = input ? model()[input].producer : NodeId();
      ReadSet::noteNode(maker);
      if (isPlainConcat(maker) && mergesIntoItsUser(maker)) {
        site.nodes.push_back(maker);
        pending.insert(pending.end(), model()[maker].inputs.rbegin(), model()[maker].inputs.rend());
      } else {
        site.values.push_back(input);
      }
    }
    if (site.nodes.size() < fewestMerged) return std::nullopt;
    model().sortNodes(site.nodes);
    site.nodes.push_back(id);
    return site;
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    const Node& old = model()[site.nodes.back()];
    for (const NodeId id : site.nodes) transaction.removeNode(id);
    transaction.edit().replaced.push_back({old.outputs[0], old.outputs[0]});
    transaction.addNode({.op = old.op,
                         .graph = old.graph,
                         .order = old.order,
                         .inputs = site.values,
                         .outputs = old.outputs,
                         .name = old.name,
                         .attributes = old.attributes,
                         .madeBy = transaction.edit().rule,
                         .extra = old.extra});
  }

 private:
  bool isPlainConcat(NodeId id) const {
    if (!id || !model()[id].op.is("Concat")) return false;
    const Node& node = model()[id];
    return node.outputs.size() == 1 && node.outputs[0] && !node.inputs.empty() && node.attribute("axis");
  }

  /// A Call would go through all inputs, and this is asked once for each input of a wide one.
  std::optional<int64_t> axisOf(NodeId id) const {
    const Node& node = model()[id];
    const auto* axis = std::get_if<int64_t>(&node.attribute("axis")->content);
    if (!axis || !node.attribute("axis")->reference.empty()) return std::nullopt;
    return *axis < 0 ? *axis + model()[node.outputs[0]].facts.type.rank().value_or(0) : *axis;
  }

  bool mergesIntoItsUser(NodeId id) const {
    const Value& output = model()[model()[id].outputs[0]];
    ReadSet::noteUsers(model()[id].outputs[0]);
    if (output.outputCount > 0 || output.uses.size() != 1) return false;
    const NodeId user = output.uses[0].node;
    ReadSet::noteNode(user);
    return isPlainConcat(user) && model()[user].graph == model()[id].graph && axisOf(id) && axisOf(id) == axisOf(user);
  }
};

}  // namespace

std::unique_ptr<Pass> makeMergeConcats(const Model& model) { return std::make_unique<MergeConcats>(model); }

}  // namespace graft
