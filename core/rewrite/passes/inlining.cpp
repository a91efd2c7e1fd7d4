// The passes that put a body in the place of a node: an If whose condition is known, a Loop of a few turns, and a call
// of a function.
#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/ops/infer.h"
#include "core/ops/infer_model.h"
#include "core/ops/schema.h"
#include "core/rewrite/commit.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

/// Copies a body into the graph of `node`, just before it.
class Inliner {
 public:
  Inliner(Transaction& transaction, NodeId node, GraphId body)
      : transaction_(transaction),
        model_(transaction.model()),
        id_(node),
        node_(model_[node]),
        body_(model_[body]),
        bodyId_(body) {}

  /// Replaces the node with one copy.
  void run() {
    const std::vector<ValueId> results = copy(body_.isFunction ? node_.inputs : std::vector<ValueId>());
    if (results.size() < node_.outputs.size()) fail("its body has too few outputs");
    replaceNode(transaction_, id_, results);
    transaction_.removeUnused(results);
  }

  /// Adds a copy that reads these inputs, and returns its outputs. All copies share the body's constants.
  std::vector<ValueId> copy(const std::vector<ValueId>& inputs) {
    std::erase_if(copies_, [&](const auto& entry) {
      return !model_[entry.first].constant || model_[entry.first].graph != bodyId_;
    });
    for (size_t i = 0; i < body_.inputs.size(); ++i) {
      if (i < inputs.size() || body_.isFunction)
        copies_[body_.inputs[i].value] = i < inputs.size() ? inputs[i] : ValueId();
    }
    for (const OpsetImport& import : body_.opsets) {
      const std::string domain = import.domain == "ai.onnx" ? "" : import.domain;
      if (model_.opset(node_.graph, domain) == 0)
        transaction_.setOpset(node_.graph, domain, model_.opset(bodyId_, domain));
    }
    targets_[bodyId_] = node_.graph;
    copyNodes(bodyId_);
    std::vector<ValueId> results =
        mapped(body_.outputs, [&](const Declaration& output) { return copyOf(output.value); });
    if (contains(results, ValueId())) fail("its body has too few outputs");
    return results;
  }

 private:
  ValueId define(ValueId original) {
    const Value& value = model_[original];
    const GraphId graph = targets_.at(value.graph);
    // What is known inside a function or Loop holds for all its runs, but its symbols would be shared between them.
    Facts facts;
    if (const auto rank = value.facts.type.rank(); rank && value.isInput)
      facts.type = {value.facts.type.element, Shape(*rank)};
    nameUnknownSizes(facts, SizeKind::Count);
    return copies_[original] = runsOnce()
                                   ? transaction_.addSuccessor(graph, value)
                                   : transaction_.addValue(graph, labelOf(model_, id_) + "/" + value.name, facts);
  }

  bool runsOnce() const { return !body_.isFunction && node_.op.is("If"); }

  ValueId copyOf(ValueId original) {
    if (!original) return {};
    if (const auto found = copies_.find(original); found != copies_.end()) return found->second;
    if (!targets_.contains(model_[original].graph)) return original;
    if (!model_[original].constant) fail("its body has a sparse initializer");
    const ValueId copy = define(original);
    transaction_.defineConstant(copy, model_[original].constant, node_.order - 1);
    return copy;
  }

  /// A function may import other versions than its caller, and nodes are copied as they are spelled.
  void checkMeaningStays(const Node& node) const {
    const int own = model_.opset(bodyId_, node.op.domain());
    const int target = model_.opset(node_.graph, node.op.domain());
    if (own == target || model_.calleeOf(node)) return;
    const Schema* schema = schemaAt(node.op, own);
    if (!schema || schema != schemaAt(node.op, target))
      fail("its function's {} is of opset {}, and may mean something else at the model's opset {}", node.op.name(), own,
           target);
  }

  void copyNodes(GraphId source) {
    const std::vector<NodeId> nodes = model_.nodesOf(source);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Node& original = model_[nodes[i]];
      if (original.isConstant() && copies_.contains(firstOutput(original))) continue;
      checkMeaningStays(original);
      const std::string name = !runsOnce() && !original.name.empty() ? node_.name + "/" + original.name : original.name;
      std::string takenName = transaction_.takeNodeName(name);
      Node copy{.op = original.op,
                .graph = targets_.at(source),
                .order = source == bodyId_ ? node_.order - static_cast<int64_t>(nodes.size() - i) : original.order,
                .inputs = mapped(original.inputs, [&](ValueId input) { return copyOf(input); }),
                .outputs = mapped(original.outputs, [&](ValueId output) { return output ? define(output) : output; }),
                .name = std::move(takenName),
                .overload = original.overload,
                .madeBy = original.madeBy,
                .extra = original.extra};
      transaction_.addNode(std::move(copy), [&](Node& added, NodeId id) { copyAttributes(original, added, id); });
    }
  }

  void copyAttributes(const Node& original, Node& copy, NodeId id) {
    for (const Attribute& attribute : original.attributes) {
      const Attribute* source = &attribute;
      if (body_.isFunction && !attribute.reference.empty()) {
        source = node_.attribute(attribute.reference);
        if (!source) source = findNamed(body_.attributeDefaults, attribute.reference);
        if (!source) continue;
        if (!source->graphs().empty()) fail("it is given a graph as an attribute");
      }
      Attribute made = *source;
      made.name = attribute.name;
      const auto bodies = mapped(source->graphs(), [&](GraphId graph) { return copyGraph(graph, id); });
      if (!bodies.empty()) made.content = source->get<GraphId>() ? Attribute::Content(bodies[0]) : bodies;
      copy.attributes.push_back(std::move(made));
    }
  }

  GraphId copyGraph(GraphId source, NodeId owner) {
    const Graph& original = model_[source];
    const GraphId copy = targets_[source] = transaction_.addGraph(
        {.name = original.name, .extra = original.extra, .owner = owner, .ownerAttribute = original.ownerAttribute});
    for (const Declaration& input : original.inputs)
      transaction_.addGraphInput(copy, {define(input.value), input.extra});
    copyNodes(source);
    transaction_.finishGraph(copy, mapped(original.outputs, [&](const Declaration& output) {
                               return Declaration{copyOf(output.value), output.extra};
                             }));
    return copy;
  }

  Transaction& transaction_;
  const Model& model_;
  NodeId id_;
  const Node& node_;
  const Graph& body_;
  GraphId bodyId_;
  std::unordered_map<GraphId, GraphId> targets_;
  std::unordered_map<ValueId, ValueId> copies_;
};

ValueId beforeIdentities(const Model& model, ValueId value) {
  for (NodeId id = model[value].producer; id && model[id].op.is("Identity") && model[id].input(0);
       id = model[value].producer)
    value = model[id].inputs[0];
  return value;
}

class KnownBranch : public Pass {
 public:
  using Pass::Pass;

  std::optional<Op> onlyOperator() const override { return Op("If"); }

  std::optional<PassSite> find(NodeId id) override {
    return branchOf(id) ? std::optional(PassSite{{id}}) : std::nullopt;
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    transaction.edit().reliesOnContext = !model()[model()[site.nodes[0]].inputs[0]].constant;
    Inliner(transaction, site.nodes[0], branchOf(site.nodes[0])).run();
  }

 private:
  std::vector<ValueId> outputsOf(GraphId branch) const {
    return mapped(model()[branch].outputs,
                  [&](const Declaration& output) { return beforeIdentities(model(), output.value); });
  }

  GraphId branchOf(NodeId id) const {
    const Node& node = model()[id];
    const GraphId onTrue = node.op.is("If") && node.input(0) ? branchNamed(node, "then_branch") : GraphId();
    const GraphId onFalse = onTrue ? branchNamed(node, "else_branch") : GraphId();
    if (!onFalse) return {};
    const TensorPtr& condition = model()[node.inputs[0]].constant;
    if (condition && condition->count() == 1 && condition->element() == DataType::Bool)
      return condition->number(0) != 0 ? onTrue : onFalse;
    // Only a value from outside can be the output of both.
    ReadSet::noteAnything();
    if (outputsOf(onTrue) == outputsOf(onFalse)) return onTrue;
    // Exporters guard a Squeeze with an If, and what follows often works for only one of the two ranks.
    const auto lacksRank = [&](ValueId output) { return output && !model()[output].facts.type.shape; };
    if (std::ranges::none_of(node.outputs, lacksRank)) return {};
    const bool trueFails = branchLeadsToError(model(), id, onTrue);
    return trueFails == branchLeadsToError(model(), id, onFalse) ? GraphId() : trueFails ? onFalse : onTrue;
  }
};

class UnrollLoop : public Pass {
 public:
  using Pass::Pass;

  std::optional<Op> onlyOperator() const override { return Op("Loop"); }

  std::optional<PassSite> find(NodeId id) override {
    return turnsOf(id) ? std::optional(PassSite{{id}}) : std::nullopt;
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    const NodeId id = site.nodes[0];
    const Node& loop = model()[id];
    const GraphId body = branchNamed(loop, "body");
    const std::vector<Declaration>& declared = model()[body].inputs;
    const size_t carried = declared.size() - 2;
    // ONNX Runtime gives the turn and the condition the rank that the body declares for them.
    const auto number = [&](size_t input, DataType type, int64_t value) {
      const Value& own = model()[declared[input].value];
      const ValueId made = transaction.addValue(loop.graph, labelOf(model(), id) + "/" + own.name);
      const Sizes sizes(*own.facts.type.rank(), 1);
      transaction.defineConstant(made, Tensor::ofIntegers(type, sizes, Sizes{value}), loop.order - 1);
      return made;
    };

    std::vector<ValueId> inputs = loop.inputs;
    inputs[1] = number(1, DataType::Bool, 1);
    std::vector<ValueId> made{inputs[1]};
    std::vector<std::vector<ValueId>> scanned(model()[body].outputs.size() - 1 - carried);
    Inliner inliner(transaction, id, body);
    for (int64_t turn = 0, turns = *turnsOf(id); turn < turns; ++turn) {
      made.push_back(inputs[0] = number(0, DataType::Int64, turn));
      const std::vector<ValueId> outputs = inliner.copy(inputs);
      std::copy_n(outputs.begin(), 1 + carried, inputs.begin() + 1);
      for (size_t i = 0; i < scanned.size(); ++i) scanned[i].push_back(outputs[1 + carried + i]);
      append(made, outputs);
    }
    std::vector<ValueId> results(inputs.begin() + 2, inputs.end());
    for (const std::vector<ValueId>& parts : scanned)
      made.push_back(results.emplace_back(stack(transaction, id, parts)));
    refreshFacts(transaction);
    for (size_t i = 0; i < results.size(); ++i) checkDeclaredShape(loop.outputs[i], results[i]);
    replaceNode(transaction, id, results);
    transaction.removeUnused(std::move(made));
  }

 private:
  static constexpr int64_t mostTurns = 4, mostNodes = 64;
  /// The constants of a nested body are copied with it.
  static constexpr uint64_t largestCopiedBytes = 256;

  /// A checker cannot see that the declared shape of a Loop's output is wrong, but would once the Loop is gone.
  void checkDeclaredShape(ValueId output, ValueId result) const {
    const std::optional<Shape>& found = model()[result].facts.type.shape;
    if (!output || !found || model()[output].outputCount == 0 || !model()[output].declared) return;
    const std::optional<Shape>& declared = model()[output].declared->shape;
    const auto mayAgree = [](Dim a, Dim b) { return !a.isKnown() || !b.isKnown() || a == b; };
    if (declared && !declared->empty() && !std::ranges::equal(*declared, *found, mayAgree))
      fail("{} is declared as {}, but would be {}", model()[output].name, shapeText(declared), shapeText(found));
  }

  /// A scan output: the parts along a new first axis.
  ValueId stack(Transaction& transaction, NodeId id, const std::vector<ValueId>& parts) const {
    const Node& loop = model()[id];
    Plan plan(model(), loop.graph, false);
    const auto withAxis = [&](ValueId part) { return plan.plan({Op("Unsqueeze"), {}, {part, makeList(Sizes{0})}}); };
    Datum problem;
    const Datum joined = plan.plan({Op("Concat"), {}, mapped(parts, withAxis), {{"axis", int64_t{0}}}});
    const int planned = joined.is<Planned>() ? plan.valueOf(joined, DataType::Unknown, problem) : -1;
    const auto isRefused = [&](int index) { return plan.node(index).refusal.has_value(); };
    if (planned < 0 || std::ranges::any_of(plan.nodesFor({planned}), isRefused))
      fail("the results of its turns cannot be joined");
    const ValueId stacked = transaction.addValue(loop.graph, labelOf(model(), id) + "/stacked");
    build(transaction, plan, {{stacked, planned}}, loop);
    transaction.edit().replaced.pop_back();  // It is new, and replaces nothing yet.
    return stacked;
  }

  static bool isTrue(const Value& value) {
    const TensorPtr& tensor = value.constant;
    return tensor && tensor->element() == DataType::Bool && tensor->count() == 1 && tensor->number(0) != 0;
  }

  /// Whether the body's condition is true if the one that it gets is.
  bool goesOn(const Graph& body) const {
    const ValueId condition = beforeIdentities(model(), body.outputs[0].value);
    return condition == body.inputs[1].value || isTrue(model()[condition]);
  }

  /// Whether copies of a node in `body` do what its turns would, and add no weights.
  bool mayBeCopied(NodeId id, GraphId body) const {
    const Node& node = model()[id];
    const auto isLargeAndNested = [&](ValueId input) {
      if (!input || !model()[input].constant) return false;
      const Value& value = model()[input];
      return value.graph != body && model()[value.graph].owner &&
             model().ancestorIn(body, model()[value.graph].owner) && value.constant->byteSize() > largestCopiedBytes;
    };
    // A Loop turns a value into an optional one and back by itself. Copies of a seeded generator would agree.
    return node.op.domain() != "ai.onnx.ml" && !node.op.type().starts_with("Optional") &&
           (!node.bodies().empty() || isDeterministic(Call(model(), id))) &&
           std::ranges::none_of(node.inputs, isLargeAndNested);
  }

  /// The number of turns of a Loop that is to be unrolled.
  std::optional<int64_t> turnsOf(NodeId id) const {
    const Node& loop = model()[id];
    const GraphId bodyId = loop.op.is("Loop") && loop.input(0) ? branchNamed(loop, "body") : GraphId();
    if (!bodyId) return std::nullopt;
    ReadSet::noteAnything();
    const Graph& body = model()[bodyId];
    const TensorPtr& count = model()[loop.inputs[0]].constant;
    if (!count || count->element() != DataType::Int64 || count->count() != 1 || loop.inputs.size() < 2 ||
        body.inputs.size() != loop.inputs.size() || body.outputs.size() != loop.outputs.size() + 1 ||
        loop.outputs.size() + 2 < loop.inputs.size() || contains(std::span(loop.inputs).subspan(2), ValueId())) {
      return std::nullopt;
    }
    for (const Declaration& input : std::span(body.inputs).first(2)) {
      if (model()[input.value].facts.type.rank().value_or(2) > 1) return std::nullopt;
    }
    const int64_t turns = count->integers()[0];
    if (turns < 0 || turns > mostTurns || (loop.inputs[1] && !isTrue(model()[loop.inputs[1]]))) return std::nullopt;
    // Without a turn, nothing gives a scan output its shape.
    if ((turns == 0 && loop.outputs.size() + 2 > loop.inputs.size()) || (turns > 1 && !goesOn(body)))
      return std::nullopt;
    std::vector<NodeId> nodes = nodesInside(model(), id);
    std::erase_if(nodes, [&](NodeId node) { return model()[node].isConstant() || model()[node].op.is("Identity"); });
    if ((turns > 1 && turns * std::ssize(nodes) > mostNodes) ||
        !std::ranges::all_of(nodes, [&](NodeId node) { return mayBeCopied(node, bodyId); })) {
      return std::nullopt;
    }
    return turns;
  }
};

class InlineFunctions : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    // Only calls from the main graph: nested ones arrive there in turn, and the functions are then dead code.
    const Node& node = model()[id];
    // The user wants a declared operator as one node, and its rule would only fuse it again.
    if (node.op.definition()) return std::nullopt;
    if (!model().calleeOf(node) || model().rootOf(node.graph) != Model::mainGraph) return std::nullopt;
    return PassSite{{id}};
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    Inliner(transaction, site.nodes[0], model().calleeOf(model()[site.nodes[0]])).run();
  }
};

}  // namespace

std::unique_ptr<Pass> makeKnownBranch(const Model& model) { return std::make_unique<KnownBranch>(model); }

std::unique_ptr<Pass> makeUnrollLoop(const Model& model) { return std::make_unique<UnrollLoop>(model); }

std::unique_ptr<Pass> makeInlineFunctions(const Model& model) { return std::make_unique<InlineFunctions>(model); }

}  // namespace graft
