// Keeps the first of several nodes that compute the same thing.

#include <absl/hash/hash.h>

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

  bool hasMemory() const override { return true; }

  std::optional<PassSite> find(NodeId id) override {
    const Node& node = model()[id];
    if (node.inputs.empty() || !firstOutput(node) || !formOf(node.op, model().opset(node.graph, node.op.domain())))
      return std::nullopt;
    if (isRandom(node.op) && !isDeterministic(Call(model(), id))) return std::nullopt;
    const size_t key = keyOf(id);
    bool listed = false;
    for (const Occurrence occurrence : memory().recall(key)) {
      const NodeId other = occurrence.node;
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
  /// Tells apart nodes that differ in an attribute, of which one value may have thousands.
  size_t attributeKeyOf(NodeId id) const {
    const Node& node = model()[id];
    if (node.attributes.empty()) return 0;
    const Call call(model(), id);
    size_t key = 0;
    for (const Attribute& attribute : node.attributes) {
      const Operand* operand = call.form ? call.form->forAttribute(attribute.name) : nullptr;
      // Axes have two spellings, and a default means the same as none.
      if (!operand || operand->isAxis || (operand->implied.index() == 0 && call.isDefault(*operand))) continue;
      if (const auto* real = attribute.get<float>()) key += absl::HashOf(*real);
      if (const auto* whole = attribute.get<int64_t>()) key += absl::HashOf(*whole);
      if (const auto* list = attribute.get<Sizes>()) key += absl::HashOf(*list);
    }
    return key;
  }

  size_t keyOf(NodeId id) const {
    const Node& node = model()[id];
    size_t inputs = 0;
    for (const ValueId input : node.inputs) {
      if (!input) continue;
      const size_t hash = absl::HashOf(model()[input].constant ? model()[input].constant->fingerprint() : input.index);
      inputs = isCommutative(node.op) ? inputs + hash : absl::HashOf(inputs, hash);
    }
    return absl::HashOf(inputs, attributeKeyOf(id), node.op.index(), node.graph);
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
