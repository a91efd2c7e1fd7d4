// Rebuilds a region of nodes for another order of axes, so that Transposes around it cancel or merge.
#include <map>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/read_set.h"
#include "core/ops/spelling.h"
#include "core/replacement/operator_call.h"
#include "core/rewrite/commit.h"
#include "core/rewrite/pass.h"
#include "core/rewrite/passes/transposed_region.h"

namespace graft {
namespace {

Datum planTranspose(Plan& plan, const Datum& value, const Sizes& perm) {
  if (isIdentity(perm)) return value;
  return plan.plan({Op("Transpose"), {}, {value}, {{"perm", makeList(perm)}}});
}

Datum planGather(Plan& plan, const Datum& list, const Sizes& positions) {
  return plan.plan({Op("Gather"), {}, {list, Tensor::ofIntegers(positions)}});
}

/// The node's own operation on `data`, which is permuted.
Datum planPermuted(Plan& plan, const PermutedNode& node, const std::vector<ValueId>& data) {
  const Call old(plan.context().model, node.id);
  if (old.op.is("Shape")) {
    const auto bound = [&](std::string_view name) {
      return node.in.begin() + std::min(*old.integer(name), node.use.rank);
    };
    const Datum sizes = planGather(plan, plan.plan({old.op, {}, {data[0]}}), {bound("start"), bound("end")});
    return makeList(std::vector{sizes});
  }
  const Call newest = inNewestForm(old);
  OperatorCall call = operatorCallOf(newest, std::vector(old.outputCount, true));
  std::ranges::copy(data, call.inputs.begin());
  const AxisUse& use = node.use;
  if (!use.naming.empty()) {
    Sizes axes = use.added.empty() ? composed(node.in, use.named) : composed(node.out, use.added);
    axes = old.normalisedAxes(std::move(axes));
    if (const int position = newest.form->find(use.naming)->position;
        position >= 0 && position < std::ssize(call.inputs))
      call.inputs[position] = Datum();
    std::erase_if(call.keywords, [&](const Keywords::Entry& entry) { return entry.name == use.naming; });
    call.keywords.push_back({std::string(use.naming), use.naming == "axis" ? Datum(axes[0]) : makeList(axes)});
  }
  if (!use.listing.empty()) {
    Sizes positions = inverseOf(node.in);
    for (int64_t i = 0; use.listing == "pads" && i < use.rank; ++i) positions.push_back(positions[i] + use.rank);
    Datum& list = call.inputs[newest.form->find(use.listing)->position];
    list = planGather(plan, list, positions);
  }
  return plan.plan(std::move(call));
}

class RegionBuilder {
 public:
  RegionBuilder(Transaction& transaction, const Node& transpose)
      : transaction_(transaction), model_(transaction.model()), transpose_(transpose) {}

  void run(const std::vector<PermutedNode>& nodes) {
    const size_t firstNew = model_.valueCapacity();
    for (const PermutedNode& node : nodes) transaction_.removeNode(node.id);
    for (const PermutedNode& node : nodes) rebuild(node);
    for (const PermutedNode& node : nodes) {
      for (const ValueId output : model_[node.id].outputs) {
        if (!ignoresPermutation(model_[output], node.out)) restore(output, node.out);
      }
    }
    std::erase_if(transaction_.edit().replaced, [&](Replaced pair) { return pair.before.index >= firstNew; });
  }

 private:
  /// Defines each of `targets` as the item of `made` at its position.
  void define(const std::vector<ValueId>& targets, Plan& plan, const Datum& made, const Node& like) {
    std::vector<Substitution> results;
    for (size_t i = 0; i < targets.size(); ++i) {
      Datum problem;
      const Datum& item = made.is<List>() ? (*made.get<List>()->items)[i] : made;
      if (const auto* gap = item.get<Unproven>()) fail("{}", *gap->why);
      results.push_back({targets[i], plan.valueOf(item, DataType::Unknown, problem)});
    }
    for (const int index : plan.nodesFor(mapped(results, &Substitution::value))) {
      if (const auto& refusal = plan.node(index).refusal) fail("{}", refusal->message);
    }
    computeConstants(plan, results);
    build(transaction_, plan, results, like);
  }

  /// An undefined value for `old` with its axes in the new order.
  ValueId addPermuted(ValueId old, const Sizes& perm) {
    const Value& value = model_[old];
    Shape shape = *value.facts.type.shape;
    shape.insert(shape.begin(), perm.size() - shape.size(), 1);
    Type type{value.facts.type.element, mapped(inverseOf(perm), [&](int64_t axis) { return shape[axis]; })};
    return permuted_[{old, perm}] =
               transaction_.addValue(transpose_.graph, value.name + "_permuted", {std::move(type)});
  }

  /// A node to lend its place to one that has no predecessor.
  Node placeOf(const Node& node) const { return {.graph = transpose_.graph, .order = node.order}; }

  std::optional<Sizes> transposing(NodeId id) const {
    return id && model_[id].graph == transpose_.graph ? permutationOf(Call(model_, id)) : std::nullopt;
  }

  ValueId operand(ValueId old, const Sizes& perm, const Node& reader) {
    const Value& value = model_[old];
    if (ignoresPermutation(value, perm)) return old;
    if (const auto found = permuted_.find({old, perm}); found != permuted_.end()) return found->second;
    Plan plan(model_, transpose_.graph);
    Datum source = old;
    Sizes order = inverseOf(perm);
    if (const int64_t missing = std::ssize(perm) - *value.facts.type.rank(); missing > 0) {
      source = plan.plan({Op("Unsqueeze"), {}, {source, makeList(axesBetween(0, missing))}});
    } else if (const auto made = transposing(value.producer)) {
      const ValueId input = model_[value.producer].inputs[0];
      if (*made == perm) return input;
      source = input;
      order = composed(*made, order);
    }
    const ValueId result = addPermuted(old, perm);
    define({result}, plan, planTranspose(plan, source, order), placeOf(reader));
    return result;
  }

  void rebuild(const PermutedNode& permuted) {
    const Node& node = model_[permuted.id];
    std::vector<ValueId> data(permuted.use.dataInputs);
    for (size_t slot = 0; slot < data.size(); ++slot) data[slot] = operand(node.inputs[slot], permuted.in, node);
    const std::vector<ValueId> outputs = mapped(node.outputs, [&](ValueId output) {
      return ignoresPermutation(model_[output], permuted.out) ? output : addPermuted(output, permuted.out);
    });
    Plan plan(model_, node.graph);
    define(outputs, plan, planPermuted(plan, permuted, data), node);
  }

  /// Serves the readers that are left to an output of the region.
  void restore(ValueId old, const Sizes& perm) {
    std::vector<std::pair<NodeId, Sizes>> transposes;
    for (const Use use : model_[old].uses) {
      if (const auto next = transposing(use.node)) transposes.emplace_back(use.node, composed(perm, *next));
    }
    std::ranges::sort(transposes);
    for (const auto& [id, order] : transposes) {
      transaction_.removeNode(id);
      if (const ValueId output = model_[id].outputs[0]; output && model_[output].isUsed())
        defineTransposed(output, current(permuted_.at({old, perm})), order, model_[id]);
    }
    if (!model_[old].isUsed()) return;
    const ValueId source = current(permuted_.at({old, perm}));
    defineTransposed(old, source, perm, placeOf(model_[model_[source].producer]));
  }

  void defineTransposed(ValueId target, ValueId source, const Sizes& perm, const Node& like) {
    Plan plan(model_, transpose_.graph);
    define({target}, plan, planTranspose(plan, source, perm), like);
  }

  /// A graph output takes over the producer of the value that it is forwarded to.
  ValueId current(ValueId value) const {
    for (const Replaced pair : transaction_.edit().replaced) {
      if (pair.before == value && pair.after != value) return pair.after;
    }
    return value;
  }

  Transaction& transaction_;
  const Model& model_;
  const Node& transpose_;
  std::map<std::pair<ValueId, Sizes>, ValueId> permuted_;
};

class SinkTransposes : public Pass {
 public:
  using Pass::Pass;

  std::optional<Op> onlyOperator() const override { return Op("Transpose"); }

  std::optional<PassSite> find(NodeId id) override {
    if (!model()[id].op.is("Transpose")) return std::nullopt;
    const TransposedRegion region = regionAfter(model(), id);
    noteRead(id);
    for (const NodeId examined : region.examined) noteRead(examined);
    if (region.nodes.empty()) return std::nullopt;
    PassSite site{.nodes = mapped(region.nodes, &PermutedNode::id)};
    const Value& output = model()[model()[id].outputs[0]];
    site.removesNode = output.outputCount == 0 &&
                       std::ranges::all_of(output.uses, [&](Use use) { return contains(site.nodes, use.node); });
    site.nodes.push_back(id);
    return site;
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    const NodeId id = site.nodes.back();
    RegionBuilder(transaction, model()[id]).run(regionAfter(model(), id).nodes);
  }

 private:
  void noteRead(NodeId id) const {
    ReadSet::noteNode(id);
    std::ranges::for_each(model()[id].outputs, ReadSet::noteUsers);
    for (const ValueId input : model()[id].inputs) {
      if (!input) continue;
      // A hub ends the region. Its readers count as changed when it gets other facts or another producer, or thins out.
      const Value& value = model()[input];
      const bool isHub = value.uses.size() > ReadSet::hubUsers;
      if (value.producer && (!isHub || model()[value.producer].op.is("Transpose"))) ReadSet::noteNode(value.producer);
      if (!isHub) ReadSet::noteUsers(input);
    }
  }
};

}  // namespace

std::unique_ptr<Pass> makeSinkTransposes(const Model& model) { return std::make_unique<SinkTransposes>(model); }

}  // namespace graft
