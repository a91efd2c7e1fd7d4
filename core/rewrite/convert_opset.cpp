// Reads each node in the newest form and spells it for the target, as rewrites do. ONNX's own converter works on a
// whole protobuf model: it cannot be undone, and leaves out functions.
#include "core/rewrite/convert_opset.h"

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/graph/size_kind.h"
#include "core/ops/infer_model.h"
#include "core/ops/spelling.h"
#include "core/ops/target.h"
#include "core/ops/windows.h"
#include "core/replacement/operator_call.h"
#include "core/rewrite/commit.h"
#include "core/rewrite/old_meanings.h"

namespace graft {
namespace {

bool spelledAlike(const Call& a, const Call& b) {
  const auto inBoth = [&](const Attribute& attribute) {
    const Attribute* other = b.attribute(attribute.name);
    return other && attribute.sameValueAs(*other);
  };
  if (!std::ranges::equal(a.inputs, b.inputs, {}, &Input::facts, &Input::facts)) return false;
  return a.op == b.op && a.attributes.size() == b.attributes.size() && std::ranges::all_of(a.attributes, inBoth);
}

/// From opset 18 on, a Split without sizes may have a shorter last part, and ONNX Runtime refuses it an empty axis.
bool splitNeedsSizes(const Call& old, int target) {
  if (!old.op.is("Split") || old.isGiven("split") || (old.opset < 18) == (target < 18)) return false;
  const std::optional<Shape>& shape = old.type(0).shape;
  const int64_t axis = old.integer("axis").value_or(-1);
  const Dim size = shape && axis >= 0 && axis < std::ssize(*shape) ? (*shape)[axis] : Dim();
  return target < 18 ? size.exactlyDividedBy(static_cast<int64_t>(old.outputCount)).isUnknown() : !isPositive(size);
}

/// The sizes of a Split's parts, computed when the model runs.
Datum computedSplitSizes(Plan& plan, const Call& split, ValueId data) {
  const auto axis = split.integer("axis");
  if (!axis) fail("its axis comes from the function's caller");
  const auto parts = static_cast<int64_t>(split.outputCount);
  const auto call = [&](std::string_view op, std::vector<Datum> inputs) {
    return plan.plan({Op(op), {}, std::move(inputs)});
  };
  const Datum total = call("Gather", {call("Shape", {data}), Tensor::ofIntegers(Sizes{*axis})});
  const Datum part = call("Div", {call("Add", {total, parts - 1}), parts});
  std::vector<Datum> sizes(parts, part);
  sizes.back() = call("Sub", {total, call("Mul", {part, parts - 1})});
  return plan.plan({Op("Concat"), {}, std::move(sizes), {{"axis", int64_t{0}}}});
}

/// The call in the newest opset, where even its operator or its attributes' names may be others.
Call modernised(const Call& old, int target) {
  Call call = inNewestForm(old);
  std::vector attributes(call.attributes.begin(), call.attributes.end());
  const bool alignsAtEnd = !old.attribute("axis");
  std::erase_if(attributes, [&](const Attribute& item) {
    return item.name == "is_test" || (item.name == "broadcast" && alignsAtEnd);
  });
  if (call.op.is("BatchNormalization") && call.outputCount > 1 && (old.opset < 14) != (target < 14)) {
    fail("its training outputs changed at opset 14");
  }
  if (call.op.is("Scatter") && target >= 11) call.op = Op("ScatterElements");
  if (call.op.is("Upsample") && target >= 10) {
    call.op = Op("Resize");
    call.inputs = {call.input(0), {}, call.input(1)};
    attributes.push_back(Attribute::of("coordinate_transformation_mode", "asymmetric"));
    attributes.push_back(Attribute::of("nearest_mode", "floor"));
  }
  if (const TensorPtr tensor =
          call.op.is("Constant") && target < 12 && attributes.size() == 1 ? constantOf(attributes[0]) : nullptr) {
    attributes = {Attribute::of("value", tensor)};
  }
  if (const auto sizes = splitNeedsSizes(old, target) ? call.integers("split") : std::nullopt)
    call.inputs = {call.input(0), Input::of(Tensor::ofIntegers(*sizes))};
  return {call.op, INT32_MAX, call.inputs, std::move(attributes), call.outputCount};
}

/// Throws where the last window of a pool that rounds up would be treated differently.
void checkLastWindow(const Call& pool, bool crosses19, bool crosses22) {
  if (pool.integer("ceil_mode") == 0) return;
  const auto axes = windowAxes(pool);
  const auto holds = [&](auto test) { return !axes || std::ranges::any_of(*axes, test); };
  if (crosses19 && pool.op.is("AveragePool") && pool.integer("count_include_pad") != 0 &&
      holds(&WindowAxis::mayOverhang))
    fail("ONNX Runtime averages a last window that overhangs differently from opset 19 on");
  if (crosses22 && holds(&WindowAxis::mayStartInPadding))
    fail("a last window that starts in the padding counts before opset 22, and not from then on");
}

/// Before opset 11 both branches of an If give the same shapes.
void checkBranchesAgree(const Model& model, const Node& node) {
  const std::vector<GraphId> bodies = node.bodies();
  const auto mayAgree = [&](const Declaration& a, const Declaration& b) {
    const std::optional<Shape>& left = model[a.value].facts.type.shape;
    const std::optional<Shape>& right = model[b.value].facts.type.shape;
    return !left || !right ||
           std::ranges::equal(*left, *right, [](Dim m, Dim n) { return !m.isKnown() || !n.isKnown() || m == n; });
  };
  if (!std::ranges::equal(model[bodies.front()].outputs, model[bodies.back()].outputs, mayAgree))
    fail("before opset 11 its branches must give the same shapes");
}

/// Throws for the changes between opsets that no spelling makes up for.
void checkMeaningStays(const Model& model, const Node& node, const Call& newest, int own, int target) {
  const auto crosses = [&](int opset) { return (own < opset) != (target < opset); };
  if (node.op.is("Dropout") && crosses(10) && node.outputs.size() > 1 && node.outputs[1] &&
      model[node.outputs[1]].isUsed()) {
    fail("the type of its mask changed at opset 10");
  }
  if (node.op.isOneOf({"Dropout", "BatchNormalization"}) && own < 7) {
    const Attribute* isTest = node.attribute("is_test");
    if (!isTest || integersOf(isTest->content) == Sizes{0}) fail("without `is_test` it trains before opset 7");
  }
  if (node.op.isOneOf({"MaxPool", "AveragePool", "LpPool"})) checkLastWindow(newest, crosses(19), crosses(22));
  if (const TensorPtr low = newest.input(1).constant, high = newest.input(2).constant;
      node.op.is("Clip") && own >= 11 && target < 11 && low && high && low->number(0) > high->number(0))
    fail("that opset lacks a Clip whose min is above its max");
  // Opset 10 takes the element above along an axis that shrinks, and Upsample only grows.
  const bool mustGrow =
      node.op.is("Resize") && (target < 10 || (target < own && target == 10 && newest.text("mode") == "nearest"));
  if (!mustGrow) return;
  const TensorPtr& scales = newest.input(target < 10 ? 1 : 2).constant;
  const bool isKnown = scales && isPlain(scales->element());
  if (!isKnown || std::ranges::any_of(scales->numbers(), [](double scale) { return scale < 1; }))
    fail("that opset lacks this Resize along an axis that shrinks{}",
         isKnown ? "" : ", and the scales are not constant");
}

/// Before opset 10, a Resize is an Upsample.
Call asUpsample(const Call& resize) {
  const Respelled spelled = respell(resize, 10);
  if (!spelled.call) fail("that opset lacks {}", spelled.missing);
  const std::span attributes = spelled.call->attributes;
  return {Op("Upsample"), INT32_MAX, spelled.call->inputs, {attributes.begin(), attributes.end()}, 1};
}

class Converter {
 public:
  Converter(Model& model, int target) : model_(model), target_(target), transaction_(model, "convert_opset") {
    transaction_.edit().kind = Edit::Kind::Conversion;
  }

  Edit run(const std::vector<NodeId>& nodes) && {
    for (const auto& [id, own] : begin(nodes)) {
      try {
        if (model_[id].alive) convert(id, own);
      } catch (const Error& error) {
        fail("cannot convert the {} `{}` to opset {}: {}", model_[id].op.name(), labelOf(model_, id), target_,
             error.what());
      }
    }
    transaction_.removeUnusedInputs();
    refreshFacts(transaction_);
    return transaction_.commit();
  }

  std::vector<Obstacle> obstacles(const std::vector<NodeId>& nodes) && {
    onlyTries_ = true;
    std::vector<Obstacle> found;
    for (const auto& [id, own] : begin(nodes)) {
      try {
        convert(id, own);
      } catch (const Error& error) {
        found.push_back({id, error.what()});
      }
    }
    return found;
  }

 private:
  /// Imports the target. Returns those of the nodes whose operator is another there, with their old opset.
  std::vector<std::pair<NodeId, int>> begin(const std::vector<NodeId>& nodes) {
    std::vector<std::pair<NodeId, int>> changed;
    for (const NodeId id : nodes) {
      const Node& node = model_[id];
      const int own = model_.opset(node.graph);
      if (!node.op.domain().empty()) continue;
      if (const Form* form = formOf(node.op, own);
          form ? form != formOf(node.op, target_) : schemaAt(node.op, own) != schemaAt(node.op, target_)) {
        changed.emplace_back(id, own);
      }
    }
    for (const GraphId graph : model_.graphs()) {
      if (!model_[graph].owner) transaction_.setOpset(graph, "", target_);
    }
    transaction_.raiseIrVersion(irVersionFor(target_));
    return changed;
  }

  void convert(NodeId id, int own) {
    const Node& node = model_[id];
    Call old(model_, id);
    old.opset = own;
    old.form = formOf(node.op, own);
    if (!old.form || (!node.bodies().empty() && !formOf(node.op, target_)))
      fail("the two opsets have no such operator in common");
    auto outputs = mapped(node.outputs, [&](ValueId output) { return output ? model_[output].facts : Facts(); });
    if (node.op.is("Dropout")) outputs.resize(1);  // Its mask changes its type with the opset.
    if (!node.bodies().empty()) {
      const std::string missing = missingType(*formOf(node.op, target_)->own, old.inputs, outputs);
      if (!missing.empty()) fail("that opset lacks {}", missing);
      if (node.op.is("If") && own >= 11 && target_ < 11) checkBranchesAgree(model_, node);
      return;
    }

    if (needsSpellingOut(old, target_)) {
      replace(id, std::nullopt, old);
      return;
    }
    if (const std::string change = old.changedMeaning(); !change.empty()) {
      if (node.op.isOneOf({"Softmax", "LogSoftmax", "Hardmax"})) return;  // Both opsets have the old meaning.
      fail("{}", change);
    }
    Call newest = modernised(old, target_);
    if (node.op.is("Resize") && target_ < 10) newest = asUpsample(newest);
    const Respelled spelled = respell(newest, target_, outputs);
    if (spelled.lacksType && canBeInitializer(node)) {
      replace(id, newest, old);
      return;
    }
    if (!spelled.call) fail("that opset lacks {}", spelled.missing);
    checkMeaningStays(model_, node, newest, own, target_);
    const bool computesSizes = splitNeedsSizes(old, target_) && !newest.input(1);
    if (computesSizes && target_ < 13)
      fail("its last part may be shorter, and that opset needs constant sizes for that");
    if (!computesSizes && spelledAlike(old, *spelled.call)) return;
    if (node.op.isOneOf({"Clip", "Pad"}) && spelled.call->inputs.size() > (node.op.is("Pad") ? 2U : 1U) &&
        old.type(0).element == DataType::Unknown) {
      fail("its attributes become inputs of its own type, which is not known");
    }
    replace(id, newest, old);
  }

  /// Before opset 9 a Constant holds floats only, but an initializer anything.
  bool canBeInitializer(const Node& node) const {
    const ValueId output = firstOutput(node);
    return node.isConstant() && target_ < 9 && output && model_[output].constant &&
           model_[output].constant->element() < DataType::BFloat16 && !model_[model_.rootOf(node.graph)].isFunction &&
           (model_.irVersion >= 4 || node.graph == Model::mainGraph);
  }

  /// Without `newest`, the old meaning is spelled out.
  void replace(NodeId id, const std::optional<Call>& newest, const Call& old) {
    const Node& node = model_[id];
    Plan plan(model_, node.graph, false);
    Datum made;
    if (newest) {
      const auto isWanted = [](ValueId output) { return static_cast<bool>(output); };
      OperatorCall call = operatorCallOf(*newest, mapped(node.outputs, isWanted));
      if (splitNeedsSizes(old, target_) && !newest->input(1))
        call.inputs = {call.inputs[0], computedSplitSizes(plan, old, node.inputs[0])};
      made = plan.plan(std::move(call));
    } else {
      made = spellOut(plan, old, target_);
    }
    if (const auto* gap = made.get<Unproven>()) fail("{}", *gap->why);
    std::vector<Substitution> results;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      Datum problem;
      if (node.outputs[i])
        results.push_back({node.outputs[i], plan.valueOf(made.is<List>() ? (*made.get<List>()->items)[i] : made,
                                                         DataType::Unknown, problem)});
    }
    for (const int index : plan.nodesFor(mapped(results, &Substitution::value))) {
      if (const auto& refusal = plan.node(index).refusal) fail("{}", refusal->message);
    }
    if (onlyTries_) return;
    transaction_.removeNode(id);
    if (!results.empty()) build(transaction_, plan, results, node);
  }

  Model& model_;
  int target_;
  bool onlyTries_ = false;
  Transaction transaction_;
};

}  // namespace

void checkOpsets(const Model& model, int opset) {
  if (opset < oldestOpset || opset > newestOpset())
    fail("cannot convert to opset {}: Graft converts to {} through {}", opset, oldestOpset, newestOpset());
  if (model.target && opset > std::max(model.target->opset, model.opset()))
    fail("cannot convert to opset {}: the target has opset {}", opset, model.target->opset);
  if (model.opset() > newestOpset())
    fail("cannot convert from opset {}: the newest that Graft knows is {}", model.opset(), newestOpset());
}

Edit convertOpset(Model& model, int opset) { return convertPart(model, opset, model.nodes()); }

Edit convertPart(Model& model, int opset, const std::vector<NodeId>& nodes) {
  checkOpsets(model, opset);
  return Converter(model, opset).run(nodes);
}

std::vector<Obstacle> explainObstacles(Model& model, int opset, const std::vector<NodeId>& nodes) {
  return Converter(model, opset).obstacles(nodes);
}

std::vector<NodeId> obstaclesToOpset(Model& model, int opset, const std::vector<NodeId>& nodes) {
  return mapped(explainObstacles(model, opset, nodes), &Obstacle::node);
}

}  // namespace graft
