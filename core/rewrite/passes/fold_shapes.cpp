// Simplifies shape arithmetic with what inference knows of its results. A value that is known becomes a constant; one
// that an earlier value equals becomes that; and a list that a long detour computes is put together from its parts.
#include <absl/hash/hash.h>

#include "core/base/algorithm.h"
#include "core/eval/compute.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

class FoldShapes : public Pass {
 public:
  using Pass::Pass;

  bool hasMemory() const override { return true; }

  std::optional<PassSite> find(NodeId id) override {
    const Node& node = model()[id];
    if (node.outputs.size() != 1 || !node.outputs[0]) return std::nullopt;
    const Value& value = model()[node.outputs[0]];
    const Facts& facts = value.facts;
    if (!facts.elements || value.constant || !facts.type.shape) return std::nullopt;
    if (std::ranges::any_of(*facts.elements, &Dim::isUnknown)) return std::nullopt;
    if (std::ranges::all_of(*facts.elements, &Dim::isKnown))
      return constantFrom(facts) ? std::optional(PassSite{{id}}) : std::nullopt;

    if (const ValueId twin = earlier(facts.type, *facts.elements, id); twin && value.outputCount == 0) {
      return PassSite{.nodes = {model()[twin].producer, id}, .values = {twin}, .witnesses = {model()[twin].producer}};
    }
    const size_t key = keyOf(facts.type, *facts.elements);
    if (const Occurrence own{id, node.outputs[0]}; !contains(memory().recall(key), own)) memory().remember(key, own);
    if (std::optional<PassSite> site = node.op.is("Where") ? partsOf(id, facts) : std::nullopt) return site;
    return laterTwinOf(id, facts);
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    const NodeId id = site.nodes.back();
    const Node& node = model()[id];
    const Value& value = model()[node.outputs[0]];
    if (site.values.empty()) {
      replaceNode(transaction, id, std::vector{constantFrom(value.facts)});
    } else if (site.nodes.size() == 2) {
      replaceNode(transaction, id, site.values);
    } else {
      assemble(transaction, id, site.values);
    }
  }

 private:
  static size_t keyOf(const Type& type, const std::vector<Dim>& elements) {
    return absl::HashOf(type.element, type.rank(), elements);
  }

  static bool hasElements(const Value& value, const Type& type, const std::vector<Dim>& elements) {
    return value.facts.elements && value.facts.type.element == type.element && value.facts.type.rank() == type.rank() &&
           *value.facts.elements == elements;
  }

  /// A value with these elements that is computed before `reader`, in its graph or one around it.
  ValueId earlier(const Type& type, const std::vector<Dim>& elements, NodeId reader) {
    for (const Occurrence occurrence : memory().recall(keyOf(type, elements))) {
      const ValueId id = occurrence.value;
      const Value& value = model()[id];
      if (!value.producer) continue;
      const NodeId level = model().ancestorIn(value.graph, reader);
      if (level && model()[value.producer].order < model()[level].order && hasElements(value, type, elements))
        return id;
    }
    return {};
  }

  /// The site that puts a list together, if earlier values hold all its elements that are not numbers.
  std::optional<PassSite> partsOf(NodeId id, const Facts& facts) {
    if (facts.elements->size() < 2) return std::nullopt;
    PassSite site{{id}};
    for (const Dim element : *facts.elements) {
      site.values.push_back(element.isKnown() ? ValueId() : earlier({facts.type.element, Shape{1}}, {element}, id));
      if (!element.isKnown() && !site.values.back()) return std::nullopt;
      if (site.values.back()) site.witnesses.push_back(model()[site.values.back()].producer);
    }
    return site;
  }

  /// A rewrite may put a node ahead of one with the same result, which has been seen and will not be again.
  std::optional<PassSite> laterTwinOf(NodeId id, const Facts& facts) {
    const Node& node = model()[id];
    for (const Occurrence occurrence : memory().recall(keyOf(facts.type, *facts.elements))) {
      const Value& value = model()[occurrence.value];
      if (!value.producer || value.outputCount > 0 || !hasElements(value, facts.type, *facts.elements)) continue;
      const Node& other = model()[value.producer];
      if (other.graph == node.graph && other.order > node.order && other.outputs.size() == 1) {
        return PassSite{.nodes = {id, value.producer}, .values = node.outputs, .witnesses = {id}};
      }
    }
    return std::nullopt;
  }

  void assemble(Transaction& transaction, NodeId id, std::vector<ValueId> parts) const {
    const Node& node = model()[id];
    const Value& value = model()[node.outputs[0]];
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i]) continue;
      parts[i] = transaction.addValue(node.graph, value.name + "_part");
      transaction.defineConstant(
          parts[i], Tensor::ofIntegers(value.facts.type.element, {1}, Sizes{(*value.facts.elements)[i].value()}),
          node.order - 1);
    }
    transaction.removeNode(id);
    transaction.addNode({.op = Op("Concat"),
                         .graph = node.graph,
                         .order = node.order,
                         .inputs = std::move(parts),
                         .outputs = node.outputs,
                         .name = node.name,
                         .attributes = {Attribute::of("axis", int64_t{0})},
                         .madeBy = transaction.edit().rule,
                         .extra = node.extra});
    transaction.edit().replaced.push_back({node.outputs[0], node.outputs[0]});
  }
};

}  // namespace

std::unique_ptr<Pass> makeFoldShapes(const Model& model) { return std::make_unique<FoldShapes>(model); }

}  // namespace graft
