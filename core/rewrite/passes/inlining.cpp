// The two passes that put a body in the place of a node: an If whose condition is known, and a call of a function.
#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/lookout.h"
#include "core/graph/queries.h"
#include "core/ops/infer_model.h"
#include "core/ops/schema.h"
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

  void run() {
    for (size_t i = 0; body_.isFunction && i < body_.inputs.size(); ++i)
      copies_[body_.inputs[i].value] = node_.input(i);
    for (const OpsetImport& import : body_.opsets) {
      const std::string domain = import.domain == "ai.onnx" ? "" : import.domain;
      if (model_.opset(node_.graph, domain) == 0)
        transaction_.setOpset(node_.graph, domain, model_.opset(bodyId_, domain));
    }
    targets_[bodyId_] = node_.graph;
    copyNodes(bodyId_);
    const std::vector<ValueId> results =
        mapped(body_.outputs, [&](const Declaration& output) { return copyOf(output.value); });
    if (results.size() < node_.outputs.size() || contains(results, ValueId())) fail("its body has too few outputs");
    replaceNode(transaction_, id_, results);
    transaction_.removeUnused(results);
  }

 private:
  ValueId define(ValueId original) {
    const Value& value = model_[original];
    const GraphId graph = targets_.at(value.graph);
    // What is known inside a function holds for all its calls, but its symbols would be shared between them.
    return copies_[original] = body_.isFunction ? transaction_.addValue(graph, labelOf(model_, id_) + "/" + value.name)
                                                : transaction_.addSuccessor(graph, value);
  }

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
      checkMeaningStays(original);
      const std::string name =
          body_.isFunction && !original.name.empty() ? node_.name + "/" + original.name : original.name;
      Node copy{.op = original.op,
                .name = transaction_.takeNodeName(name),
                .graph = targets_.at(source),
                .inputs = mapped(original.inputs, [&](ValueId input) { return copyOf(input); }),
                .outputs = mapped(original.outputs, [&](ValueId output) { return output ? define(output) : output; }),
                .overload = original.overload,
                .madeBy = original.madeBy,
                .extra = original.extra,
                .order = source == bodyId_ ? node_.order - static_cast<int64_t>(nodes.size() - i) : original.order};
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

class KnownBranch : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    return branchOf(id) ? std::optional(PassSite{{id}}) : std::nullopt;
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    transaction.edit().reliesOnContext = !model()[model()[site.nodes[0]].inputs[0]].constant;
    Inliner(transaction, site.nodes[0], branchOf(site.nodes[0])).run();
  }

 private:
  GraphId branchOf(NodeId id) const {
    const Node& node = model()[id];
    const GraphId onTrue = node.op.is("If") && node.input(0) ? branchNamed(node, "then_branch") : GraphId();
    const GraphId onFalse = onTrue ? branchNamed(node, "else_branch") : GraphId();
    if (!onFalse) return {};
    const TensorPtr& condition = model()[node.inputs[0]].constant;
    if (condition && condition->count() == 1 && condition->element() == DataType::Bool)
      return condition->number(0) != 0 ? onTrue : onFalse;
    // Exporters guard a Squeeze with an If, and what follows often works for only one of the two ranks.
    const auto lacksRank = [&](ValueId output) { return output && !model()[output].facts.type.shape; };
    if (std::ranges::none_of(node.outputs, lacksRank)) return {};
    Lookout::noteAnything();
    const bool trueFails = branchLeadsToError(model(), id, onTrue);
    return trueFails == branchLeadsToError(model(), id, onFalse) ? GraphId() : trueFails ? onFalse : onTrue;
  }
};

class InlineFunctions : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    // Only calls from the main graph: nested ones arrive there in turn, and the functions are then dead code.
    const Node& node = model()[id];
    if (!model().calleeOf(node) || model().rootOf(node.graph) != Model::mainGraph) return std::nullopt;
    return PassSite{{id}};
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    Inliner(transaction, site.nodes[0], model().calleeOf(model()[site.nodes[0]])).run();
  }
};

}  // namespace

std::unique_ptr<Pass> makeKnownBranch(const Model& model) { return std::make_unique<KnownBranch>(model); }

std::unique_ptr<Pass> makeInlineFunctions(const Model& model) { return std::make_unique<InlineFunctions>(model); }

}  // namespace graft
