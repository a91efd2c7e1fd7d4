// Keeps the first of several nodes that compute the same thing.
#include "core/base/algorithm.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/ops/traits.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

/// Whether each attribute of `a` is one of `b`, or says no more than leaving it out would.
bool attributesWithin(const Call& a, const Call& b) {
  return std::ranges::all_of(a.attributes, [&](const Attribute& attribute) {
    const Attribute* other = b.attribute(attribute.name);
    if (other && attribute.sameValueAs(*other)) return true;
    const Operand* operand = a.form->forAttribute(attribute.name);
    if (operand && operand->isAxis && a.integers(operand->name))
      return a.integers(operand->name) == b.integers(operand->name);
    return !other && operand && operand->implied.index() == 0 && a.isDefault(*operand);
  });
}

class CommonSubexpressions : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    const Node& node = model()[id];
    if (node.inputs.empty() || !firstOutput(node)) return std::nullopt;
    const size_t key = keyOf(node);
    bool listed = false;
    for (const Sighting sighting : memory().recall(key)) {
      const NodeId other = sighting.node;
      listed |= other == id;
      if (other == id) continue;
      const auto [first, second] = model().before(other, id) ? std::pair(other, id) : std::pair(id, other);
      if (!standsFor(first, second)) continue;
      if (first == id && !listed) memory().remember(key, {id});
      return PassSite{.nodes = {first, second}, .witnesses = {first}};
    }
    if (!listed) memory().remember(key, {id});
    return std::nullopt;
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    replaceNode(transaction, site.nodes[1], std::vector(model()[site.nodes[0]].outputs));
  }

 private:
  size_t keyOf(const Node& node) const {
    size_t inputs = 0;
    for (const ValueId input : node.inputs) {
      if (!input) continue;
      const size_t hash =
          hashCombine(1, model()[input].constant ? model()[input].constant->fingerprint() : input.index);
      inputs = isCommutative(node.op) ? inputs + hash : hashCombine(inputs, hash);
    }
    return hashCombine(hashCombine(inputs, node.op.index()), node.graph.index);
  }

  bool standsFor(NodeId first, NodeId second) const {
    const Node& a = model()[first];
    const Node& b = model()[second];
    if (a.op != b.op || a.graph != b.graph || a.inputs.size() != b.inputs.size() ||
        a.outputs.size() != b.outputs.size())
      return false;
    const auto same = [&](ValueId x, ValueId y) { return sameValue(model(), x, y); };
    // Floating-point sums of more than two terms depend on their order.
    const bool swapped = isCommutative(a.op) && a.inputs.size() == 2 && a.attributes.empty() &&
                         same(a.inputs[0], b.inputs[1]) && same(a.inputs[1], b.inputs[0]);
    if (!swapped && !std::ranges::equal(a.inputs, b.inputs, same)) return false;
    for (size_t i = 0; i < a.outputs.size(); ++i) {
      if (b.outputs[i] &&
          (!a.outputs[i] || (a.op.is("Identity") && needsIdentity(model(), b.outputs[i], a.outputs[i]))))
        return false;
    }
    const Call left(model(), first);
    const Call right(model(), second);
    return isDeterministic(left) && attributesWithin(left, right) && attributesWithin(right, left);
  }
};

}  // namespace

std::unique_ptr<Pass> makeCommonSubexpressions(const Model& model) {
  return std::make_unique<CommonSubexpressions>(model);
}

}  // namespace graft
