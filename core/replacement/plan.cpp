#include "core/replacement/plan.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/eval/compute.h"
#include "core/ops/infer.h"
#include "core/ops/spelling.h"
#include "core/replacement/literals.h"
#include "core/replacement/operator_body.h"
#include "core/replacement/precision.h"

namespace graft {
namespace {

const Parameter* parameterAt(const Form* form, size_t position) {
  if (!form || form->newest->inputs.empty()) return nullptr;
  return &form->newest->inputs[std::min(position, form->newest->inputs.size() - 1)];
}

/// Moves keywords that name inputs to their position, and drops those that no longer apply.
Datum placeKeywords(OperatorCall& call, const Form* form) {
  const bool setsPads = findNamed(call.keywords, "pads") != nullptr;
  std::vector<Keywords::Entry> attributes;
  for (Keywords::Entry& entry : call.keywords) {
    if (entry.value.is<Unproven>()) return entry.value;
    const Operand* operand = form ? form->find(entry.name) : nullptr;
    // `**rest` names the inputs that no schema does by their position. A model's attribute may look the same.
    const bool isNumbered = entry.name.starts_with('#') && !entry.value.is<AttributePtr>();
    const int position = isNumbered ? std::stoi(entry.name.substr(1)) : operand ? operand->position : -1;
    if (position >= 0) {
      if (std::ssize(call.inputs) <= position) call.inputs.resize(position + 1);
      if (!call.inputs[position].isBound()) call.inputs[position] = std::move(entry.value);
      continue;
    }
    const bool overridden = entry.name == "auto_pad" && setsPads && entry.value.is<AttributePtr>();
    if (!entry.value.is<None>() && !overridden && (operand || !form || !entry.isDefault))
      attributes.push_back(std::move(entry));
  }
  call.keywords = std::move(attributes);
  while (!call.inputs.empty() && (!call.inputs.back().isBound() || call.inputs.back().is<None>()))
    call.inputs.pop_back();
  return {};
}

/// A kernel_shape that only repeated the old weight's shape must follow the new weight.
void followWeight(Call& call, const OperatorCall& written) {
  const Keywords::Entry* kernel = findNamed(written.keywords, "kernel_shape");
  const Operand* operand = call.form ? call.form->find("kernel_shape") : nullptr;
  if (!kernel || !kernel->isDefault || !operand || call.isDefault(*operand)) return;
  std::vector attributes(call.attributes.begin(), call.attributes.end());
  std::erase_if(attributes, [](const Attribute& item) { return item.name == "kernel_shape"; });
  call = Call(call.op, call.opset, call.inputs, std::move(attributes), call.outputCount);
}

std::string mixedTypes(const Call& call) {
  for (size_t i = 0; call.form && i < call.inputs.size(); ++i) {
    const Parameter* own = parameterAt(call.form, i);
    for (size_t j = 0; j < std::min(i, call.form->newest->inputs.size()); ++j) {
      const DataType a = call.type(j).element;
      const DataType b = call.type(i).element;
      if (a != b && a != DataType::Unknown && b != DataType::Unknown && own->homogeneous &&
          own->typeVariable == parameterAt(call.form, j)->typeVariable) {
        return fmt::format("the new {} would mix {} and {}", call.op.name(), nameOf(a), nameOf(b));
      }
    }
  }
  return {};
}

/// A runtime has not read the declaration, so a new node says all that it means.
void spellDefaults(Op op, std::vector<Attribute>& attributes) {
  if (!op.definition()) return;
  for (const AttributeSpec& spec : op.definition()->schema.attributes) {
    if (!findNamed(attributes, spec.name)) attributes.push_back(Attribute::of(spec.name, spec.fallback));
  }
}

/// An attribute can hold no node, so operators on constants are computed there even where all others become nodes.
Datum withoutNodes(Plan& plan, const Datum& value) {
  const auto* planned = value.get<Planned>();
  if (!planned || plan.isConstant(*planned)) return value;
  const std::vector wanted{static_cast<int>(planned->index)};
  const auto isConstant = [&](ValueId leaf) { return plan.context().model[leaf].constant != nullptr; };
  const auto isComputable = [&](int node) { return mayBeComputed(plan.node(node).call); };
  Datum result = value;
  if (std::ranges::all_of(plan.leavesOf(wanted), isConstant) &&
      std::ranges::all_of(plan.nodesFor(wanted), isComputable))
    failureOf([&] { result = plan.computed(wanted[0]); });
  return result;
}

// It stands here since every program that evaluates rules links this file.
[[maybe_unused]] const bool evaluatesBodies = (evaluateBodiesWith({inferByPlan, expandByPlan}), true);

}  // namespace

void Plan::label(Planned planned, const std::optional<std::string>& key, const std::string& text) {
  PlannedNode& node = nodes_[values_[planned.index].node];
  if (key) {
    node.metadata[*key] = text;
  } else {
    node.name = text;
  }
}

Plan::Plan(const Model& model, GraphId graph, bool computesConstants)
    : context_{model, graph, this}, computesConstants_(computesConstants) {}

int Plan::add(PlannedValue value) {
  values_.push_back(std::move(value));
  return static_cast<int>(values_.size()) - 1;
}

int Plan::addLiteral(TensorPtr tensor) {
  Facts facts = tensor->facts();
  return add({.facts = std::move(facts), .constant = std::move(tensor), .isConstant = true});
}

void Plan::setInput(int node, size_t slot, TensorPtr literal) {
  const int index = addLiteral(std::move(literal));
  nodes_[node].call.inputs[slot] = {&values_[index].facts, values_[index].constant, static_cast<uint32_t>(index)};
}

int Plan::valueOf(const Datum& datum, DataType element, Datum& problem) {
  if (const auto* planned = datum.get<Planned>()) return static_cast<int>(planned->index);
  if (const auto* id = datum.get<ValueId>()) {
    const Value& value = context_.model[*id];
    const auto [entry, isNew] = existing_.try_emplace(*id);
    if (isNew) entry->second = add({value.facts, *id, value.constant, -1, value.constant != nullptr});
    return entry->second;
  }
  const Datum literal = datum.is<TensorPtr>() ? datum : tensorLiteral(context_, datum, element);
  if (const auto* tensor = literal.get<TensorPtr>()) return addLiteral(*tensor);
  problem = literal;
  return -1;
}

Datum Plan::resolveInputs(const OperatorCall& call, const Form* form, std::vector<Input>& inputs) {
  const auto typeFor = [&](size_t position) -> Datum {
    const Parameter* own = parameterAt(form, position);
    if (own && own->types.size() == 1) return own->types[0];
    const Datum* untyped = nullptr;
    for (size_t i = 0; own && i < call.inputs.size(); ++i) {
      const Facts* facts = context_.factsOf(call.inputs[i]);
      // Pow's exponent may have any type, and the base's is the one that every runtime takes.
      if (!facts || (parameterAt(form, i)->typeVariable != own->typeVariable && !call.op.is("Pow"))) continue;
      if (facts->type.element != DataType::Unknown) return facts->type.element;
      untyped = &call.inputs[i];
    }
    if (untyped) return context_.unknown("type", *untyped);
    return own && contains(own->types, DataType::Float) && !contains(own->types, DataType::Int64) ? DataType::Float
                                                                                                  : DataType::Unknown;
  };
  for (size_t position = 0; position < call.inputs.size(); ++position) {
    const Datum& given = call.inputs[position];
    if (given.is<Unproven>()) return given;
    Input& input = inputs.emplace_back();
    if (!given.isBound() || given.is<None>()) continue;
    Datum type = given.isTensor() ? DataType::Unknown : typeFor(position);
    if (!type.is<DataType>()) return type;
    Datum problem;
    const int index = valueOf(given, *type.get<DataType>(), problem);
    if (index < 0) return problem;
    // Inference needs the values of shapes and axes, and older opsets need those of the operands that were attributes.
    const Form* own = formOf(call.op, context_.model.opset(context_.graph, call.op.domain()));
    const bool wasAttribute =
        own && !own->isVariadic() && position < own->operands.size() && own->operands[position].attribute;
    const Type& known = values_[index].facts.type;
    if (wasAttribute || (tracksElements(known.element) && known.byteSize().value_or(0) <= mostTrackedElements * 8)) {
      constantOf({static_cast<uint32_t>(index)});
    }
    input = {&values_[index].facts, values_[index].constant, static_cast<uint32_t>(index)};
  }
  return {};
}

Datum Plan::resolveOutputs(OperatorCall& call) const {
  const auto wanted = std::ranges::find(call.keywords, "_outputs", &Keywords::Entry::name);
  if (wanted != call.keywords.end()) {
    const auto count = asInteger(context_.item(wanted->value));
    if (!count || *count < 1 || *count > longestList) return unproven("_outputs needs a known number above 0");
    if (std::ssize(call.outputs) != *count) call.outputs.assign(*count, true);
    call.keywords.erase(wanted);
  } else if (call.op.is("Split") && call.outputs.empty()) {
    const Keywords::Entry* count = findNamed(call.keywords, "num_outputs");
    const Datum sizes = call.inputs.size() > 1 ? context_.elements(call.inputs[1]) : Datum();
    const int64_t parts = sizes.is<List>() ? std::ssize(*sizes.get<List>()->items)
                          : count          ? asInteger(count->value).value_or(0)
                                           : 0;
    if (parts < 1 || parts > longestList) return unproven("Split needs `_outputs = n`");
    call.outputs.assign(parts, true);
  }
  return {};
}

Datum Plan::plan(OperatorCall call) {
  const Form* form = newestForm(call.op);
  std::vector<Input> inputs;
  Datum problem = placeKeywords(call, form);
  if (!problem.isBound()) problem = resolveOutputs(call);
  if (!problem.isBound()) problem = resolveInputs(call, form, inputs);
  if (problem.isBound()) return problem;
  std::vector<Attribute> attributes;
  for (const Keywords::Entry& entry : call.keywords) {
    const Operand* operand = form ? form->find(entry.name) : nullptr;
    Datum attribute =
        attributeLiteral(context_, entry.name, withoutNodes(*this, entry.value), operand ? operand->spec : nullptr);
    if (!attribute.is<AttributePtr>()) return attribute;
    attributes.push_back(**attribute.get<AttributePtr>());
  }
  spellDefaults(call.op, attributes);
  if (TensorPtr literal =
          call.op.is("Constant") && attributes.size() == 1 ? graft::constantOf(attributes[0]) : nullptr) {
    return literal;
  }

  const bool givesList = !call.outputs.empty();
  std::vector<bool> wanted = givesList ? call.outputs : std::vector{true};
  for (size_t i = 0; form && i < wanted.size(); ++i) {
    if (!form->newest->outputs[std::min(i, form->newest->outputs.size() - 1)].optional) wanted[i] = true;
  }
  const size_t listed = wanted.size();
  while (wanted.size() > 1 && !wanted.back()) wanted.pop_back();
  // A kernel or a function makes them all.
  if (call.op.definition()) wanted.resize(std::max(wanted.size(), form->newest->outputs.size()), true);

  PlannedNode node{{call.op, INT32_MAX, std::move(inputs), std::move(attributes), wanted.size()}};
  followWeight(node.call, call);
  const auto isConstantInput = [&](const Input& input) { return !input || values_[input.handle].isConstant; };
  node.computed = computesConstants_ && !call.keep && mayBeComputed(node.call) &&
                  std::ranges::all_of(node.call.inputs, isConstantInput);
  // Inference wants the Split as the newest opset really has it.
  if (call.op.is("Split")) node.call = respell(node.call, newestOpset()).call.value_or(node.call);
  Inferred inferred = infer(node.call);
  if (const std::string mixed = mixedTypes(node.call); !mixed.empty()) {
    node.refusal = {Refusal::Kind::Type, call.span, mixed};
  } else if (!inferred.error.empty()) {
    node.refusal = {Refusal::Kind::Shape, call.span,
                    fmt::format("the new {} would not be valid: {}", call.op.name(), inferred.error)};
  } else if (!node.computed && form) {
    node.refusal = spell(node, inferred.outputs, call.span);
  }

  std::vector<Datum> outputs(listed, None{});
  for (size_t i = 0; i < wanted.size(); ++i) {
    node.outputs.push_back(-1);
    if (!wanted[i]) continue;
    node.outputs[i] = add({.facts = std::move(inferred.outputs[i]),
                           .node = static_cast<int>(nodes_.size()),
                           .isConstant = node.computed});
    if (i < listed) outputs[i] = Planned{static_cast<uint32_t>(node.outputs[i])};
  }
  nodes_.push_back(std::move(node));
  return givesList ? makeList(std::move(outputs)) : outputs[0];
}

std::vector<int> Plan::addAsWritten(Op op, const std::vector<int>& inputs, std::vector<Attribute> attributes,
                                    size_t outputCount, Span span) {
  if (TensorPtr literal =
          op.is("Constant") && attributes.size() == 1 && outputCount == 1 ? graft::constantOf(attributes[0]) : nullptr)
    return {addLiteral(std::move(literal))};
  const auto inputAt = [&](int index) {
    return index < 0 ? Input() : Input{&values_[index].facts, values_[index].constant, static_cast<uint32_t>(index)};
  };
  const int opset = std::max(context_.model.opset(context_.graph, op.domain()), 1);
  PlannedNode node{{op, opset, mapped(inputs, inputAt), std::move(attributes), outputCount}};
  Inferred inferred = infer(node.call);
  inferred.outputs.resize(outputCount);
  if (!node.call.form && newestForm(op) && op.domain().empty()) {
    int needed = opset;
    while (needed <= newestOpset() && !formOf(op, needed)) ++needed;
    node.refusal =
        needed > newestOpset()
            ? Refusal{Refusal::Kind::Opset, span, fmt::format("no opset from {} on has {}", opset, op.name())}
            : Refusal{Refusal::Kind::Opset, span,
                      fmt::format("{} needs opset {}; the model has {}", op.name(), needed, opset), needed};
  } else if (!newestForm(op) && op.domain().empty() && !context_.model.calleeOf({.op = op})) {
    // No check could run it, so it would be taken on trust.
    node.refusal = {Refusal::Kind::Opset, span, fmt::format("ONNX has no operator {}", op.name())};
  } else if (!inferred.error.empty()) {
    node.refusal = {Refusal::Kind::Shape, span,
                    fmt::format("the new {} would not be valid: {}", op.name(), inferred.error)};
  }
  for (Facts& facts : inferred.outputs)
    node.outputs.push_back(add({.facts = std::move(facts), .node = static_cast<int>(nodes_.size())}));
  return nodes_.emplace_back(std::move(node)).outputs;
}

std::optional<Refusal> Plan::spell(PlannedNode& node, std::span<const Facts> outputs, Span span) {
  const Op op = node.call.op;
  const int imported = context_.model.opset(context_.graph, op.domain());
  // A domain that is new to the model is imported at the oldest version that will do.
  const int opset = imported > 0 ? imported : std::max(firstOpsetFor(node.call, 0, outputs), 1);
  Respelled spelled = respell(node.call, opset, outputs);
  if (spelled.call) {
    node.call = std::move(*spelled.call);
    for (Input& input : node.call.inputs) {
      if (input && input.handle == Input::noHandle) input.handle = addLiteral(input.constant);
    }
    return std::nullopt;
  }
  if (const int needed = firstOpsetFor(node.call, opset, outputs)) {
    const std::string domain = op.domain().empty() ? "" : " of " + op.domain();
    return Refusal{Refusal::Kind::Opset, span,
                   fmt::format("{} needs opset {}{}; the model has {}", spelled.missing, needed, domain, opset),
                   op.domain().empty() ? needed : 0};
  }
  const Respelled newest = respell(node.call, std::max(opset, newestOpset(op.domain())), outputs);
  return Refusal{newest.lacksType ? Refusal::Kind::Type : Refusal::Kind::Opset, span,
                 fmt::format("no opset from {} on has {}", opset, newest.missing)};
}

std::vector<int> Plan::nodesFor(const std::vector<int>& values) const {
  std::vector<bool> needed(nodes_.size());
  const auto need = [&](size_t index) {
    if (values_[index].node >= 0) needed[values_[index].node] = true;
  };
  std::ranges::for_each(values, need);
  std::vector<int> result;
  for (auto i = static_cast<int>(nodes_.size()); i-- > 0;) {
    if (!needed[i]) continue;
    result.push_back(i);
    for (const Input& input : nodes_[i].call.inputs) {
      if (input) need(input.handle);
    }
  }
  std::ranges::reverse(result);
  return result;
}

std::vector<ValueId> Plan::leavesOf(const std::vector<int>& values) const {
  std::vector<ValueId> leaves = mapped(values, [&](int index) { return values_[index].existing; });
  for (const int index : nodesFor(values)) {
    for (const Input& input : nodes_[index].call.inputs) {
      if (input) leaves.push_back(values_[input.handle].existing);
    }
  }
  sortUnique(leaves);
  std::erase(leaves, ValueId());
  return leaves;
}

TensorPtr Plan::computed(int index) {
  if (values_[index].constant) return values_[index].constant;
  for (const int position : nodesFor({index})) {
    const PlannedNode& node = nodes_[position];
    if (std::ranges::all_of(node.outputs, [&](int output) { return output < 0 || values_[output].constant; })) continue;
    if (node.refusal) fail("{}", node.refusal->message);
    Call call = node.call;
    for (Input& input : call.inputs) {
      if (input) input = Input::of(values_[input.handle].constant);
    }
    const std::vector<TensorPtr> results = compute(call);
    for (size_t i = 0; i < results.size(); ++i) {
      if (node.outputs[i] < 0) continue;
      checkRange(call, i, *results[i]);
      values_[node.outputs[i]].constant = results[i];
      values_[node.outputs[i]].facts = results[i]->facts();
    }
  }
  return values_[index].constant;
}

TensorPtr Plan::constantOf(Planned planned) {
  if (!isConstant(planned)) return nullptr;
  TensorPtr result;
  // Without one, the caller reports the value as unproven; committing it would report the cause.
  failureOf([&] { result = computed(static_cast<int>(planned.index)); });
  return result;
}

}  // namespace graft
