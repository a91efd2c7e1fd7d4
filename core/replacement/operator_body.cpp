#include "core/replacement/operator_body.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/read_set.h"
#include "core/replacement/plan.h"
#include "core/rules/declared_operator.h"
#include "core/rules/evaluator.h"

namespace graft {
namespace {

/// Bodies that each call the next twice would take exponential time. So one call, with all inside it, has a budget.
class CallBudget {
 public:
  static constexpr int64_t mostCalls = 50'000;

  CallBudget() {
    if (open++ == 0) left = mostCalls;
  }
  CallBudget(const CallBudget&) = delete;
  CallBudget& operator=(const CallBudget&) = delete;
  ~CallBudget() { --open; }

  static bool spend() { return --left >= 0; }
  static bool isSpent() { return left < 0; }

 private:
  static inline thread_local int open = 0;
  static inline thread_local int64_t left = 0;
};

class BodyPlan : public Plan {
 public:
  explicit BodyPlan(const Model& model) : Plan(model, Model::mainGraph, false) {}

  Datum plan(OperatorCall call) override {
    return CallBudget::spend() ? Plan::plan(std::move(call)) : unproven("it has too many nodes");
  }
};

/// A model that has nothing but the inputs of a call, each with its position as its id.
Model inputsOf(const Call& call, int opset, bool inFloat) {
  const DeclaredOperator& declared = DeclaredOperator::of(call.op);
  const std::vector<Parameter>& parameters = declared.schema.inputs;
  Model model;
  const GraphId graph = model.create(Graph{.opsets = {{"", opset}}});
  for (size_t slot = 0; slot < call.inputs.size() && !parameters.empty(); ++slot) {
    const Input& input = call.inputs[slot];
    Value value{.constant = input.constant,
                .graph = graph,
                .name = parameters[std::min(slot, parameters.size() - 1)].name,
                .facts = input ? *input.facts : Facts()};
    if (DataType& type = value.facts.type.element;
        inFloat && (type == DataType::Float16 || type == DataType::BFloat16)) {
      type = DataType::Float;
      if (value.constant) value.constant = Tensor::ofNumbers(type, value.constant->sizes(), value.constant->numbers());
    }
    model.create(std::move(value));
  }
  return model;
}

/// One evaluation of a body.
class BodyRun {
 public:
  BodyRun(const Call& call, int opset, bool inFloat)
      : call_(call), declared_(DeclaredOperator::of(call.op)), model_(inputsOf(call, opset, inFloat)), plan_(model_) {
    bindParameters();
    bool readWeights = false;
    {
      // The ids in what helpers note are not those of the caller's model.
      ReadSet own;
      evaluate();
      readWeights = own.weights;
    }
    if (readWeights) ReadSet::noteWeights();
    if (CallBudget::isSpent()) refuse("it has too many nodes");
  }

  std::vector<Facts> facts() const {
    std::vector<int> known = outputs_;
    std::erase(known, -1);
    for (const int index : plan_.nodesFor(known)) {
      const std::optional<Refusal>& refusal = plan_.node(index).refusal;
      if (refusal && refusal->kind != Refusal::Kind::Opset) refuse(refusal->message);
    }
    return mapped(outputs_, [&](int value) { return value < 0 ? Facts() : plan_.value(value).facts; });
  }

  std::vector<AddedNode> nodes(const BodyPlace& place) {
    if (contains(outputs_, -1)) refuse(unknown_);
    if (place.outputs.size() > outputs_.size()) refuse("it has fewer outputs than the node");
    std::vector<AddedNode> nodes;
    NodeBuilder builder(nodes, place.prefix, place.opset);
    names_.resize(plan_.valueCount());
    for (size_t i = 0; i < place.outputs.size(); ++i) {
      if (plan_.value(outputs_[i]).node >= 0 && names_[outputs_[i]].empty()) names_[outputs_[i]] = place.outputs[i];
    }
    for (const int index : plan_.nodesFor(outputs_)) add(index, place, builder, nodes);
    for (size_t i = 0; i < place.outputs.size(); ++i) {
      if (place.outputs[i].empty() || names_[outputs_[i]] == place.outputs[i]) continue;
      builder.add("Identity", {nameOf(outputs_[i], place, builder)}, {}, place.outputs[i]);
    }
    return nodes;
  }

 private:
  /// An attribute of the call that the body gives to a node as it is.
  struct PassedOn {
    int node;
    /// A keyword, or else a position.
    std::string keyword;
    size_t position;
    const Attribute* attribute;
  };

  [[noreturn]] void refuse(std::string_view why) const { fail("in the body of {}, {}", call_.op.name(), why); }

  void bindParameters() {
    const Schema& schema = declared_.schema;
    slots_.resize(declared_.slots.size());
    const auto inputAt = [&](size_t slot) {
      return call_.input(slot) ? Datum(ValueId{static_cast<uint32_t>(slot)}) : None{};
    };
    if (call_.inputs.size() > schema.inputs.size() && !call_.form->isVariadic()) refuse("the node has too many inputs");
    for (size_t slot = 0; slot < schema.inputs.size(); ++slot) {
      std::vector<Datum> rest;
      for (size_t i = slot; schema.inputs[slot].variadic && i < call_.inputs.size(); ++i) rest.push_back(inputAt(i));
      slots_[slot] = schema.inputs[slot].variadic ? makeList(std::move(rest)) : inputAt(slot);
    }
    for (size_t i = 0; i < schema.attributes.size(); ++i) {
      const size_t slot = schema.inputs.size() + i;
      const Attribute* given = call_.attribute(declared_.slots[slot]);
      slots_[slot] = !given ? fromContent(findNamed(schema.attributes, declared_.slots[slot])->fallback)
                     : given->content.index() == 0 ? unproven(given->name + " comes from the function's caller")
                                                   : fromContent(given->content);
    }
    for (const Attribute& attribute : call_.attributes) {
      if (!findNamed(schema.attributes, attribute.name)) refuse("there is no attribute " + attribute.name);
    }
  }

  void evaluate() {
    Evaluator evaluator(plan_.context(), slots_);
    const Evaluator::Watcher watcher = [this](const Expr& part, const Datum& value, int, int calls) {
      if (calls == 0) notePassedOn(part.kind == Expr::Kind::Keep ? part.items[0] : part, value);
    };
    if (call_.hasReference()) evaluator.watch(&watcher);
    for (const Statement& statement : declared_.body) {
      const Datum value = evaluator.assign(statement);
      // The watcher is not shown a call with several targets.
      if (statement.target.kind == Expr::Kind::List) notePassedOn(statement.value, value);
    }
    for (const int slot : declared_.outputSlots) {
      Datum problem = slots_[slot];
      if (!problem.isTensor() && !problem.is<Unproven>()) {
        fail("nothing in the body of {} reads `{}`, so it is an output, but it is no tensor", call_.op.name(),
             declared_.slots[slot]);
      }
      outputs_.push_back(problem.is<Unproven>() ? -1 : plan_.valueOf(slots_[slot], DataType::Unknown, problem));
      if (outputs_.back() < 0 && unknown_.empty()) unknown_ = *problem.get<Unproven>()->why;
    }
  }

  void notePassedOn(const Expr& call, const Datum& result) {
    if (call.kind != Expr::Kind::Call || call.items[0].kind != Expr::Kind::Operator) return;
    const std::vector<Datum> results = result.is<List>() ? *result.get<List>()->items : std::vector{result};
    const auto made = std::ranges::find_if(results, [](const Datum& item) { return item.is<Planned>(); });
    if (made == results.end()) return;
    const size_t first = declared_.schema.inputs.size();
    bool isAfterStar = false;
    for (size_t i = 1; i < call.items.size(); ++i) {
      const Expr& argument = call.items[i];
      const bool isKeyword = argument.kind == Expr::Kind::Keyword;
      const int slot = (isKeyword ? argument.items[0] : argument).slot;
      isAfterStar |= argument.kind == Expr::Kind::Star;
      if (std::cmp_less(slot, first) || slot - first >= declared_.schema.attributes.size() ||
          (isAfterStar && !isKeyword))
        continue;
      const Attribute* given = call_.attribute(declared_.slots[slot]);
      if (!given || given->reference.empty()) continue;
      passedOn_.push_back({plan_.value(static_cast<int>(made->get<Planned>()->index)).node,
                           isKeyword ? argument.text : "", i - 1, given});
    }
  }

  const std::string& nameOf(int index, const BodyPlace& place, NodeBuilder& builder) {
    const PlannedValue& value = plan_.value(index);
    if (value.existing) return place.inputs[value.existing.index];
    if (names_[index].empty()) names_[index] = builder.constant(value.constant);
    return names_[index];
  }

  /// The name of nodes that make `literal` from the function's attribute. Empty where there are none.
  static std::string literalFrom(const Attribute& attribute, const Tensor& literal, NodeBuilder& builder) {
    constexpr int firstWithPlainValues = 12;
    const TensorPtr own = constantOf(Attribute::of({}, attribute.content));
    if (!own || !isPlain(own->element()) || own->sizes() != literal.sizes()) return {};
    const auto referringAs = [&](std::string name) {
      return Attribute{.name = std::move(name), .type = attribute.type, .reference = attribute.reference};
    };
    const bool isList = !own->sizes().empty();
    std::string made;
    if (builder.opset() >= firstWithPlainValues) {
      made = builder.add(
          "Constant", {},
          {referringAs(fmt::format("value_{}{}", isFloat(own->element()) ? "float" : "int", isList ? "s" : ""))});
      // Inside a function, ONNX's inference takes such a list for a scalar, unless it cannot see it.
      if (isList) made = builder.add("Identity", {made});
    } else if (attribute.type == AttributeType::Float) {
      // Before that, a Constant takes only a tensor. This gives its slope, exactly.
      made = builder.add("Neg", {builder.add("LeakyRelu", {builder.number(-1)}, {referringAs("alpha")})});
    } else {
      return {};
    }
    return own->element() == literal.element() ? made : builder.cast(made, literal.element());
  }

  /// Makes `node` refer to the function's attribute where it has that one's value.
  static void refer(const PassedOn& passed, const Call& call, AddedNode& node, NodeBuilder& builder) {
    const bool isListed = passed.keyword.empty() && (!call.form || call.form->isVariadic());
    const Operand* operand = !call.form || isListed    ? nullptr
                             : !passed.keyword.empty() ? call.form->find(passed.keyword)
                                                       : &call.form->operands[passed.position];
    const int slot = isListed ? static_cast<int>(passed.position) : operand ? operand->slot : -1;
    if (slot >= 0 && call.input(slot).constant) {
      node.inputs[slot] = literalFrom(*passed.attribute, *call.inputs[slot].constant, builder);
      return;
    }
    Attribute* own =
        findNamed(node.attributes, operand && operand->attribute ? operand->attribute->name : passed.keyword);
    if (!own || own->content != passed.attribute->content) return;
    own->reference = passed.attribute->reference;
    if (!call.op.definition()) own->content = {};
  }

  void add(int index, const BodyPlace& place, NodeBuilder& builder, std::vector<AddedNode>& nodes) {
    const PlannedNode& planned = plan_.node(index);
    if (planned.refusal) refuse(planned.refusal->message);
    const Call& call = planned.call;
    AddedNode node{
        call.op, std::vector<std::string>(call.inputs.size()), {}, {call.attributes.begin(), call.attributes.end()}};
    for (const PassedOn& passed : passedOn_) {
      if (passed.node == index) refer(passed, call, node, builder);
    }
    for (size_t slot = 0; slot < call.inputs.size(); ++slot) {
      if (call.inputs[slot] && node.inputs[slot].empty())
        node.inputs[slot] = nameOf(static_cast<int>(call.inputs[slot].handle), place, builder);
    }
    for (const int output : planned.outputs) {
      if (output >= 0 && names_[output].empty()) names_[output] = fmt::format("{}/v{}", place.prefix, output);
      node.outputs.push_back(output < 0 ? "" : names_[output]);
    }
    if (!call.op.definition()) {
      nodes.push_back(std::move(node));
      return;
    }
    const Call inner(call.op, call.opset, call.inputs, std::move(node.attributes), call.outputCount);
    append(nodes,
           expandByPlan(inner, {place.opset, node.inputs, node.outputs, fmt::format("{}/n{}", place.prefix, index)}));
  }

  const CallBudget budget_;
  const Call& call_;
  const DeclaredOperator& declared_;
  Model model_;
  BodyPlan plan_;
  std::vector<Datum> slots_;
  /// Values of the plan; -1 where one cannot be worked out, and `unknown_` then says why.
  std::vector<int> outputs_;
  std::string unknown_;
  std::vector<PassedOn> passedOn_;
  /// By value of the plan.
  std::vector<std::string> names_;
};

}  // namespace

std::vector<Facts> inferByPlan(const Call& call) { return BodyRun(call, newestOpset(), false).facts(); }

std::vector<AddedNode> expandByPlan(const Call& call, const BodyPlace& place) {
  return BodyRun(call, place.opset, place.inFloat).nodes(place);
}

}  // namespace graft
