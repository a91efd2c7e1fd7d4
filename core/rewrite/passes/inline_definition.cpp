// Replaces a standard operator with the function body in its schema. The body is planned as a rule's rewrite is, so its
// constants are computed and its nodes spelled for the model's opset.
#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/io/model_reader.h"
#include "core/ops/function_body.h"
#include "core/ops/infer.h"
#include "core/ops/spelling.h"
#include "core/ops/traits.h"
#include "core/replacement/operator_call.h"
#include "core/rewrite/commit.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

/// These bodies overflow, cancel or round where the operators do not.
bool hasInexactDefinition(Op op) {
  return isReduction(op) || op.isOneOf({"Softplus", "LayerNormalization", "GroupNormalization"});
}

bool mayBeInlined(const Call& call) {
  const auto isTyped = [](const Input& input) { return !input || input.facts->type.element != DataType::Unknown; };
  const auto isMissing = [&](const AttributeSpec& spec) { return spec.required && !call.attribute(spec.name); };
  return isDeterministic(call) && !hasInexactDefinition(call.op) && hasFunctionBody(call.op) && !call.hasReference() &&
         call.changedMeaning().empty() && std::ranges::all_of(call.inputs, isTyped) &&
         std::ranges::none_of(call.form->own->attributes, isMissing) && infer(call).error.empty();
}

/// Plans the body of one node.
class Expansion {
 public:
  /// Throws where that is not possible.
  Expansion(const Model& model, NodeId id) : plan(model, model[id].graph) {
    std::vector<ValueId> outputs = model[id].outputs;
    const std::vector<bool> wanted = mapped(outputs, [](ValueId output) { return static_cast<bool>(output); });
    const Call newest = inNewestForm(Call(model, id));
    wire::Reader reader(encodedFunctionBody(newest, wanted));
    if (reader.all().size() == 0) fail("ONNX has no body for it");
    body_ = decodeModel(reader, {});
    requireWhole(body_);

    const Graph& graph = body_[Model::mainGraph];
    std::vector<Datum> arguments = operatorCallOf(newest, wanted).inputs;
    arguments.resize(graph.inputs.size(), None{});
    for (size_t i = 0; i < arguments.size(); ++i) meanings_[graph.inputs[i].value] = arguments[i];
    for (const NodeId node : body_.nodes()) add(node);

    std::erase(outputs, ValueId());
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (i > 0 && !model[outputs[i]].isUsed()) continue;
      Datum problem;
      results.push_back({outputs[i], plan.valueOf(meaningOf(graph.outputs[i].value), DataType::Unknown, problem)});
      if (problem.isBound() || checkResult(plan, results.back(), {})) fail("its body gives another result");
    }
    for (const int index : plan.nodesFor(mapped(results, &Result::value))) {
      if (const auto& refusal = plan.node(index).refusal) fail("{}", refusal->message);
    }
  }

  Plan plan;
  std::vector<Result> results;

 private:
  Datum meaningOf(ValueId value) const {
    if (body_[value].constant) return body_[value].constant;
    const auto found = meanings_.find(value);
    if (found == meanings_.end()) fail("its body reads what nothing makes");
    return found->second;
  }

  void add(NodeId id) {
    const Node& node = body_[id];
    if (node.isConstant()) return;
    const Call spelled(body_, id);
    if (!spelled.form || !node.bodies().empty()) fail("its body has {}", node.op.name());
    OperatorCall call = operatorCallOf(inNewestForm(spelled), std::vector(node.outputs.size(), true));
    for (Datum& input : call.inputs) {
      if (const auto* value = input.get<ValueId>()) input = meaningOf(*value);
    }
    const Datum made = planSimply(std::move(call));
    if (const auto* gap = made.get<Unproven>()) fail("{}", *gap->why);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const Datum& output = (*made.get<List>()->items)[i];
      const TensorPtr known = output.is<Planned>() ? constantFrom(*plan.context().factsOf(output)) : nullptr;
      meanings_[node.outputs[i]] = known ? Datum(known) : output;
    }
  }

  /// Bodies serve any type, and so are full of Casts that do nothing here.
  Datum planSimply(OperatorCall call) {
    const auto typeOf = [&](size_t input) {
      const Facts* facts = plan.context().factsOf(call.inputs.at(input));
      return facts ? facts->type.element : DataType::Unknown;
    };
    if (call.op.is("CastLike") && typeOf(1) != DataType::Unknown) {
      const auto to = std::make_shared<const Attribute>(Attribute::of("to", static_cast<int64_t>(typeOf(1))));
      call = {Op("Cast"), {}, {call.inputs[0]}, {{"to", to}}, call.outputs};
    }
    const Keywords::Entry* to = call.op.is("Cast") ? findNamed(call.keywords, "to") : nullptr;
    const bool isIdle =
        to && integersOf((*to->value.get<AttributePtr>())->content) == Sizes{static_cast<int64_t>(typeOf(0))};
    return isIdle || call.op.is("Identity") ? makeList(std::vector{call.inputs[0]}) : plan.plan(std::move(call));
  }

  Model body_;
  std::unordered_map<ValueId, Datum> meanings_;
};

class InlineDefinition : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    if (!firstOutput(model()[id]) || !mayBeInlined(Call(model(), id)) || failureOf([&] { Expansion(model(), id); }))
      return std::nullopt;
    return PassSite{{id}};
  }

  void apply(Transaction& transaction, const PassSite& site) override {
    Expansion expansion(model(), site.nodes[0]);
    computeConstants(expansion.plan, expansion.results);
    transaction.removeNode(site.nodes[0]);
    build(transaction, expansion.plan, expansion.results, model()[site.nodes[0]]);
  }
};

}  // namespace

std::unique_ptr<Pass> makeInlineDefinition(const Model& model) { return std::make_unique<InlineDefinition>(model); }

}  // namespace graft
