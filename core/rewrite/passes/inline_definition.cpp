// Replaces an operator with the body in its schema or its declaration. The body is planned as a rule's rewrite is, so
// its constants are computed and its nodes spelled for the model's opset.
#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/io/model_reader.h"
#include "core/ops/definition.h"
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

/// ONNX 1.22 caps Attention's scores before the mask is added. Earlier releases and ONNX Runtime 1.24 do so after it,
/// and number the stages at which the scores can be given out in that order.
bool hasDisputedDefinition(const Call& call) {
  if (!call.op.is("Attention")) return false;
  const bool givesScores = call.outputCount > 3;
  if (call.isDefault(*call.form->find("softcap"))) return givesScores && call.integer("qk_matmul_output_mode") == 1;
  return givesScores || call.input(3) || call.input(6) || call.integer("is_causal") != 0;
}

bool mayBeInlined(const Call& call) {
  const auto isTyped = [](const Input& input) { return !input || input.facts->type.element != DataType::Unknown; };
  const auto isMissing = [&](const AttributeSpec& spec) { return spec.required && !call.attribute(spec.name); };
  return isDeterministic(call) && !hasInexactDefinition(call.op) && hasFunctionBody(call.op) && !call.hasReference() &&
         call.changedMeaning().empty() && std::ranges::all_of(call.inputs, isTyped) &&
         std::ranges::none_of(call.form->own->attributes, isMissing) && infer(call).error.empty() &&
         !hasDisputedDefinition(call);
}

/// Plans the body of one node.
class Expansion {
 public:
  /// Throws where that is not possible.
  Expansion(const Model& model, NodeId id) : plan(model, model[id].graph) {
    const std::vector<ValueId>& outputs = model[id].outputs;
    const std::vector<Datum> made = model[id].op.definition() ? planDeclared(model, id) : planStandard(model, id);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!outputs[i] || (!results.empty() && !model[outputs[i]].isUsed())) continue;
      Datum problem;
      results.push_back({outputs[i], plan.valueOf(made[i], DataType::Unknown, problem)});
      if (problem.isBound() || checkResult(plan, results.back(), {})) fail("its body gives another result");
    }
    for (const int index : plan.nodesFor(mapped(results, &Substitution::value))) {
      if (const auto& refusal = plan.node(index).refusal) fail("{}", refusal->message);
    }
  }

  Plan plan;
  std::vector<Substitution> results;

 private:
  // These two give a datum for each of the node's outputs.
  std::vector<Datum> planStandard(const Model& model, NodeId id) {
    const std::vector<bool> wanted =
        mapped(model[id].outputs, [](ValueId output) { return static_cast<bool>(output); });
    const Call newest = inNewestForm(Call(model, id));
    wire::Reader reader(encodedFunctionBody(newest, wanted));
    if (reader.all().size() == 0) fail("ONNX has no body for it");
    const Model body = decodeModel(reader, {});
    requireWhole(body);

    const Graph& graph = body[Model::mainGraph];
    std::vector<Datum> arguments = operatorCallOf(newest, wanted).inputs;
    arguments.resize(graph.inputs.size(), None{});
    for (size_t i = 0; i < arguments.size(); ++i) meanings_[body[graph.inputs[i].value].name] = arguments[i];
    const auto meaningIn = [&](ValueId value) {
      return body[value].constant ? Datum(body[value].constant) : meaningOf(body[value].name);
    };
    for (const NodeId inner : body.nodes()) {
      const Node& node = body[inner];
      if (node.isConstant()) continue;
      const Call spelled(body, inner);
      if (!spelled.form || !node.bodies().empty()) fail("its body has {}", node.op.name());
      OperatorCall call = operatorCallOf(inNewestForm(spelled), std::vector(node.outputs.size(), true));
      for (Datum& input : call.inputs) {
        if (const auto* value = input.get<ValueId>()) input = meaningIn(*value);
      }
      add(std::move(call), mapped(node.outputs, [&](ValueId output) { return output ? body[output].name : ""; }));
    }
    std::vector<Datum> made(wanted.size());
    for (size_t i = 0, next = 0; i < made.size(); ++i) {
      if (wanted[i]) made[i] = meaningIn(graph.outputs[next++].value);
    }
    return made;
  }

  std::vector<Datum> planDeclared(const Model& model, NodeId id) {
    BodyPlace place{.opset = newestOpset(), .prefix = "body"};
    for (const ValueId input : model[id].inputs) {
      place.inputs.push_back(input ? fmt::format("input{}", input.index) : "");
      if (input) meanings_[place.inputs.back()] = input;
    }
    for (const ValueId output : model[id].outputs)
      place.outputs.push_back(output ? fmt::format("output{}", output.index) : "");
    const auto meaningOrNone = [&](const std::string& name) { return name.empty() ? Datum(None{}) : meaningOf(name); };
    for (AddedNode& node : expandBody(Call(model, id), place)) {
      const Call bare(node.op, INT32_MAX, {}, std::move(node.attributes), node.outputs.size());
      OperatorCall call = operatorCallOf(bare, mapped(node.outputs, [](const auto& name) { return !name.empty(); }));
      call.inputs = mapped(node.inputs, meaningOrNone);
      add(std::move(call), node.outputs);
    }
    return mapped(place.outputs, meaningOrNone);
  }

  Datum meaningOf(const std::string& name) const {
    const auto found = meanings_.find(name);
    if (found == meanings_.end()) fail("its body reads what nothing makes");
    return found->second;
  }

  void add(OperatorCall call, const std::vector<std::string>& outputs) {
    const Datum made = planSimply(std::move(call));
    if (const auto* gap = made.get<Unproven>()) fail("{}", *gap->why);
    for (size_t i = 0; i < outputs.size(); ++i) {
      // A Constant is planned as its tensor.
      const Datum& output = made.is<List>() ? (*made.get<List>()->items)[i] : made;
      const TensorPtr known = output.is<Planned>() ? constantFrom(*plan.context().factsOf(output)) : nullptr;
      meanings_[outputs[i]] = known ? Datum(known) : output;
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

  /// By the names in the body.
  std::unordered_map<std::string, Datum> meanings_;
};

class InlineDefinition : public Pass {
 public:
  using Pass::Pass;

  std::optional<PassSite> find(NodeId id) override {
    const Node& node = model()[id];
    if (!firstOutput(node)) return std::nullopt;
    const Call call(model(), id);
    const bool hasBody =
        node.op.definition() ? hasDeclaredBody(model(), node) && !call.hasReference() : mayBeInlined(call);
    if (!hasBody || failureOf([&] { Expansion(model(), id); })) return std::nullopt;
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
