#include "core/rewrite/commit.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/ops/definition.h"
#include "core/ops/infer.h"
#include "core/ops/infer_model.h"
#include "core/replacement/precision.h"

namespace graft {
namespace {

/// Names are made from names, which a rule that never settles would grow without end.
std::string derivedName(const std::string& base, std::string_view suffix) {
  constexpr size_t longestBase = 200;
  return fmt::format("{}_{}", std::string_view(base).substr(0, longestBase), suffix);
}

class Builder {
 public:
  Builder(Transaction& transaction, Plan& plan, const std::vector<Substitution>& results, const Node& like,
          const std::unordered_map<ValueId, ValueId>& moved)
      : transaction_(transaction),
        model_(transaction.model()),
        plan_(plan),
        results_(results),
        like_(like),
        moved_(moved),
        made_(plan.valueCount()) {}

  void run() {
    // A result that a new node makes is made under its old id and name, so its users need not change.
    for (const Substitution& result : results_) {
      if (plan_.value(result.value).existing || made_[result.value]) continue;
      made_[result.value] = result.replaced;
      transaction_.edit().replaced.push_back({result.replaced, result.replaced});
      if (plan_.value(result.value).isConstant) defineConstant(result.value);
    }
    std::vector<int> nodes = plan_.nodesFor(mapped(results_, &Substitution::value));
    std::erase_if(nodes, [&](int index) { return plan_.node(index).computed; });
    for (size_t i = 0; i < nodes.size(); ++i) addNode(plan_.node(nodes[i]), static_cast<int64_t>(nodes.size() - 1 - i));

    for (const Substitution& result : results_) {
      if (made_[result.value] != result.replaced)
        transaction_.forward(result.replaced, idOf(result.value), like_.order);
    }
  }

 private:
  const std::string& siteName() const { return model_[results_[0].replaced].name; }

  void defineConstant(int index) {
    transaction_.defineConstant(made_[index], movedOutOfMemory(plan_.computed(index)), like_.order - 1);
  }

  /// A new weight is named after the largest one that it is made from.
  std::string constantName(int index) const {
    const Value* largest = nullptr;
    for (const ValueId leaf : plan_.leavesOf({index})) {
      const Value& value = model_[leaf];
      if (!largest || value.facts.type.byteSize() > largest->facts.type.byteSize()) largest = &value;
    }
    return largest ? derivedName(largest->name, "new") : derivedName(siteName(), "const");
  }

  ValueId idOf(int index) {
    if (const ValueId existing = plan_.value(index).existing) {
      const auto found = moved_.find(existing);
      return found == moved_.end() ? existing : found->second;
    }
    if (!made_[index]) {
      made_[index] = transaction_.addValue(like_.graph, constantName(index));
      defineConstant(index);
    }
    return made_[index];
  }

  std::string givenName(const std::string& wanted) {
    const bool isFree = contains(plan_.freedNames, wanted) && !contains(givenNames_, wanted);
    return givenNames_.emplace_back(isFree ? wanted : transaction_.takeNodeName(wanted));
  }

  void addNode(const PlannedNode& planned, int64_t nodesAfter) {
    const Call& call = planned.call;
    Node node{.op = call.op,
              .graph = like_.graph,
              .order = like_.order - nodesAfter,
              .attributes = {call.attributes.begin(), call.attributes.end()},
              .madeBy = transaction_.edit().rule,
              .extra = like_.extra};
    if (call.op == like_.op) node.overload = like_.overload;
    const bool takesName = nodesAfter == 0 && !like_.alive && !contains(givenNames_, like_.name);
    node.name = planned.name                      ? givenName(*planned.name)
                : takesName || like_.name.empty() ? like_.name
                                                  : transaction_.takeNodeName(derivedName(like_.name, call.op.type()));
    for (const auto& [key, text] : planned.metadata) node.extra = withNodeMetadata(node.extra.text(), key, text);
    for (const Input& input : call.inputs)
      node.inputs.push_back(input ? idOf(static_cast<int>(input.handle)) : ValueId());
    for (const int output : planned.outputs) {
      if (output >= 0 && !made_[output]) {
        Facts facts = plan_.value(output).facts;
        nameUnknownSizes(facts, call);
        made_[output] = transaction_.addValue(like_.graph, derivedName(siteName(), call.op.type()), std::move(facts));
      }
      node.outputs.push_back(output >= 0 ? made_[output] : ValueId());
    }
    const int imported = model_.opset(like_.graph, call.op.domain());
    transaction_.setOpset(like_.graph, call.op.domain(), imported > 0 ? imported : call.form ? call.opset : 1);
    transaction_.addNode(std::move(node));
  }

  Transaction& transaction_;
  const Model& model_;
  Plan& plan_;
  const std::vector<Substitution>& results_;
  const Node& like_;
  const std::unordered_map<ValueId, ValueId>& moved_;
  std::vector<ValueId> made_;
  std::vector<std::string> givenNames_;
};

/// A node of the plan, with the constants that have been computed since it was planned.
Call withConstants(const Plan& plan, int node) {
  Call call = plan.node(node).call;
  for (Input& input : call.inputs) {
    if (input) input.constant = plan.value(static_cast<int>(input.handle)).constant;
  }
  return call;
}

/// Throws where a new weight has been rounded to 16 bits, and a new node or a reader of a result shifts by much.
void checkCancellation(const Plan& plan, const std::vector<Substitution>& results) {
  const Model& model = plan.context().model;
  const std::vector<int> nodes = plan.nodesFor(mapped(results, &Substitution::value));
  const auto givesHalf = [&](int index) {
    const int output = plan.node(index).outputs[0];
    return plan.node(index).computed && output >= 0 && bitsOf(plan.value(output).facts.type.element) == 16;
  };
  if (std::ranges::none_of(nodes, givesHalf)) return;
  std::optional<double> shift;
  for (const int index : nodes) {
    if (!shift && !plan.node(index).computed) shift = largeShiftOf(withConstants(plan, index));
  }
  for (const Substitution& result : results) {
    for (const Use& use : model[result.replaced].uses) {
      if (!shift) shift = largeShiftOf(Call(model, use.node));
    }
  }
  for (const int index : nodes) {
    if (!shift || !givesHalf(index)) continue;
    const Tensor& weight = *plan.value(plan.node(index).outputs[0]).constant;
    if (isRoundedToHalf(withConstants(plan, index), 0, weight))
      fail("a shift of {} is too large for weights that are rounded to {}", *shift, nameOf(weight.element()));
  }
}

/// A saved model has only the name of an operator, which must therefore mean one thing in it.
void checkMeanings(const Plan& plan, const std::vector<Substitution>& results) {
  const Model& model = plan.context().model;
  for (const int index : plan.nodesFor(mapped(results, &Substitution::value))) {
    const Op op = plan.node(index).call.op;
    if (!op.definition()) continue;
    const auto others = std::views::reverse(model.everWith(op));
    const auto other =
        std::ranges::find_if(others, [&](NodeId id) { return model[id].alive && model[id].op.definition(); });
    if (other == others.end() || model[*other].op.definition()->meaning == op.definition()->meaning) continue;
    fail("{} has another body in this model, from {}", op.name(), model[*other].op.definition()->file);
  }
}

}  // namespace

void computeConstants(Plan& plan, const std::vector<Substitution>& results) {
  const std::vector<int> values = mapped(results, &Substitution::value);
  for (const int index : plan.nodesFor(values)) {
    if (plan.node(index).computed) plan.computed(*std::ranges::max_element(plan.node(index).outputs));
  }
}

void build(Transaction& transaction, Plan& plan, const std::vector<Substitution>& results, const Node& like,
           const std::unordered_map<ValueId, ValueId>& moved) {
  Builder(transaction, plan, results, like, moved).run();
}

Edit commit(Model& model, Attempt& match) {
  checkMeanings(*match.plan, match.results);
  match.plan->freedNames = mapped(match.removed, [&](NodeId id) { return model[id].name; });
  computeConstants(*match.plan, match.results);
  checkCancellation(*match.plan, match.results);
  Transaction transaction(model, match.rule->name);
  Edit& edit = transaction.edit();
  edit.byBuiltInRule = match.rule->span.source->builtIn;
  edit.lossy = match.rule->lossy;
  edit.tolerance = match.plan->tolerance;
  edit.site = labelOf(model, match.root);
  edit.root = match.root;
  edit.matched = match.nodeIds(model);

  const Node& like = model[model[match.results[0].replaced].producer];
  std::unordered_map<ValueId, ValueId> moved;
  std::vector<ValueId> detached;
  for (const Substitution& result : match.results) {
    const NodeId producer = model[result.replaced].producer;
    if (!producer) continue;  // It went with an earlier result.
    if (std::ranges::binary_search(match.removed, producer)) {
      transaction.removeNode(producer);
    } else {
      detached.push_back(moved[result.replaced] = transaction.detach(result.replaced));
    }
  }
  build(transaction, *match.plan, match.results, like, moved);
  transaction.removeUnused(std::move(detached));
  transaction.removeUnusedInputs();
  refreshFacts(transaction);
  return transaction.commit();
}

}  // namespace graft
