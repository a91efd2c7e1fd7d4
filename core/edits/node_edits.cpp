// The edits that change a model's results on purpose.
#include "core/edits/node_edits.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/editing.h"
#include "core/edits/literals.h"
#include "core/edits/named_inputs.h"
#include "core/graph/queries.h"
#include "core/ops/call.h"

namespace graft {
namespace {

NodeId requireNode(const Model& model, const NodeName& name) {
  for (const GraphId graph : model.graphs()) {
    if (!isNamed(scopeOf(model, graph), name.scope)) continue;
    for (const NodeId id : model.nodesOf(graph)) {
      if (isNamed(labelOf(model, id), name.label)) return id;
    }
  }
  fail("the model has no node `{}`{}{}", name.label, name.scope.empty() ? "" : " in ", name.scope);
}

/// Empty for one that cannot be written as text.
std::string_view wordsFor(AttributeType type) {
  switch (type) {
    case AttributeType::Float: return "a number";
    case AttributeType::Int: return "a whole number";
    case AttributeType::String: return "a text";
    case AttributeType::Floats: return "a list of numbers";
    case AttributeType::Ints: return "a list of whole numbers";
    case AttributeType::Strings: return "a list of texts";
    default: return {};
  }
}

/// In full, unlike Attribute::text().
std::string textOf(const Attribute::Content& content) {
  if (const auto* text = std::get_if<std::string>(&content)) return text->empty() ? "\"\"" : *text;
  const TensorPtr tensor = constantOf(Attribute::of({}, content));
  return tensor ? tensor->text(INT64_MAX) : "";
}

Attribute::Content parseContent(const std::string& text, AttributeType type) {
  using enum AttributeType;
  if (type == String) return parseText(text);
  const TensorPtr list = parseElements(text, type == Strings               ? DataType::String
                                             : type == Int || type == Ints ? DataType::Int64
                                                                           : DataType::Float);
  if (type == Strings) return list->strings();
  if (type == Ints) return list->integers();
  if (type == Floats) return mapped(list->numbers(), [](double number) { return static_cast<float>(number); });
  if (list->count() != 1) fail("`{}` is not {}", text, wordsFor(type));
  if (type == Int) return list->integers()[0];
  return static_cast<float>(list->number(0));
}

std::span<const AttributeSpec> specsOf(const Call& call) {
  return call.form ? std::span(call.form->own->attributes) : std::span<const AttributeSpec>();
}

std::string operandName(const Call& call, size_t slot) {
  const bool hasName = call.form && slot < call.form->own->inputs.size() && !call.form->own->inputs[slot].variadic;
  return hasName ? call.form->own->inputs[slot].name : fmt::format("input {}", slot);
}

bool isSmallConstant(const Model& model, ValueId id) {
  return id && model[id].constant && model[id].constant->count() <= mostTrackedElements &&
         isPlain(model[id].constant->element());
}

void finish(Editing& editing, NodeId id, std::string title, std::string change) {
  const Model& model = editing.model();
  Edit& edit = editing.transaction().edit();
  edit.root = id;
  edit.matched = {id};
  edit.site = labelOf(model, id);
  editing.title = std::move(title);
  editing.effect.changes.push_back(std::move(change));
  editing.effect.changesResults = true;
  if (model[model.rootOf(model[id].graph)].isFunction)
    editing.effect.warnings.push_back(
        fmt::format("the edit changes every call of {}", scopeOf(model, model.rootOf(model[id].graph))));
  editing.infer();
  editing.renewDeclarations();
}

}  // namespace

void perform(Editing& editing, const SetAttribute& edit) {
  const Model& model = editing.model();
  const NodeId id = requireNode(model, edit.node);
  const Node& node = model[id];
  const Attribute* old = node.attribute(edit.attribute);
  const std::span<const AttributeSpec> specs = specsOf(Call(model, id));
  const AttributeSpec* spec = findNamed(specs, edit.attribute);
  if (!old && !spec) fail("{} has no attribute `{}`", nodeText(model, id), edit.attribute);
  if (node.isConstant() && (!old || edit.text.empty())) fail("{} must have exactly one attribute", nodeText(model, id));
  const AttributeType type = old ? old->type : spec->type;
  if (wordsFor(type).empty() || !node.bodies().empty())
    fail("`{}` of {} cannot be edited", edit.attribute, nodeText(model, id));

  Node changed = node;
  std::erase_if(changed.attributes, [&](const Attribute& item) { return item.name == edit.attribute; });
  if (!edit.text.empty()) changed.attributes.push_back(Attribute::of(edit.attribute, parseContent(edit.text, type)));
  if (edit.text.empty() ? !old : old && old->reference.empty() && old->sameValueAs(changed.attributes.back())) return;
  const std::string now = edit.text.empty() ? "its default" : changed.attributes.back().text();
  editing.transaction().removeNode(id);
  editing.transaction().addNode(std::move(changed));
  finish(
      editing, id, fmt::format("Set {} of {} to {}", edit.attribute, labelOf(model, id), now),
      fmt::format("`{}` of {}: {} → {}", edit.attribute, nodeText(model, id), old ? old->text() : "its default", now));
}

void perform(Editing& editing, const SetConstant& edit) {
  const Model& model = editing.model();
  const NodeId id = requireNode(model, edit.node);
  const ValueId input = model[id].input(edit.slot);
  const std::string operand = operandName(Call(model, id), edit.slot);
  if (!isSmallConstant(model, input)) fail("`{}` of {} is not a small constant", operand, nodeText(model, id));
  const TensorPtr old = model[input].constant;
  TensorPtr data = parseElements(edit.text, old->element());
  if (data->sizes().size() > 1 && data->sizes() != old->sizes())
    fail("`{}` of {} is {}, not {}", operand, nodeText(model, id), typeText(old->type()), typeText(data->type()));
  if (data->count() == old->count()) {
    data = data->reshaped(old->sizes());
  } else if (old->sizes().size() != 1) {
    fail("`{}` of {} takes {}, not {}", operand, nodeText(model, id), counted(old->count(), "value"), data->count());
  }
  if (data->sameAs(*old)) return;

  Transaction& transaction = editing.transaction();
  const bool isShared = model[input].uses.size() > 1 || model[input].outputCount > 0;
  const GraphId graph = model[input].graph;
  const ValueId value =
      isShared ? transaction.addValue(graph, model[input].name) : transaction.addSuccessor(graph, model[input]);
  transaction.defineConstant(value, data, model[model.ancestorIn(graph, id)].order - 1);
  transaction.setInput(id, static_cast<uint32_t>(edit.slot), value);
  transaction.removeUnused({input});
  finish(editing, id, fmt::format("Set {} of {} to {}", operand, labelOf(model, id), data->text()),
         fmt::format("`{}` of {}: {} → {}{}", operand, nodeText(model, id), old->text(), data->text(),
                     isShared ? "; its other readers keep the old one" : ""));
}

void perform(Editing& editing, const BypassNode& edit) {
  const Model& model = editing.model();
  const NodeId id = requireNode(model, edit.node);
  const Node& node = model[id];
  const ValueId source = node.input(edit.slot);
  if (!source) fail("{} has no input {}", nodeText(model, id), edit.slot);
  std::vector<ValueId> results = node.outputs;
  std::erase_if(results, [&](ValueId output) { return !output || !model[output].isUsed(); });
  if (results.size() > 1)
    fail("{} has {} that are used, and one input can stand for only one", nodeText(model, id),
         counted(results.size(), "output"));

  Transaction& transaction = editing.transaction();
  transaction.removeNode(id);
  if (!results.empty()) transaction.forward(results[0], source, node.order);
  transaction.removeUnusedInputs();
  finish(editing, id, "Bypass " + labelOf(model, id),
         fmt::format("{} goes, and `{}` takes its place", nodeText(model, id), model[source].name));
}

NodeName nameOfNode(const Model& model, NodeId node) {
  return {labelOf(model, node), scopeOf(model, model[node].graph)};
}

std::vector<EditableOperand> editableOperandsOf(const Model& model, NodeId node) {
  const Node& found = model[node];
  const Call call(model, node);
  std::vector<EditableOperand> operands;
  for (size_t slot = 0; slot < found.inputs.size(); ++slot) {
    if (!isSmallConstant(model, found.inputs[slot])) continue;
    const Tensor& data = *model[found.inputs[slot]].constant;
    operands.push_back({operandName(call, slot), slot, data.text(mostTrackedElements), typeText(data.type())});
  }
  if (!found.bodies().empty()) return operands;
  const std::span<const AttributeSpec> specs = specsOf(call);
  const auto add = [&](const std::string& name, AttributeType type, const std::string& text) {
    const AttributeSpec* spec = findNamed(specs, name);
    const std::string fallback = spec ? textOf(spec->fallback) : "";
    if (!wordsFor(type).empty())
      operands.push_back({name, std::nullopt, text,
                          std::string(wordsFor(type)) + (fallback.empty() ? "" : "; the default is " + fallback)});
  };
  for (const Attribute& attribute : found.attributes) {
    if (attribute.reference.empty()) add(attribute.name, attribute.type, textOf(attribute.content));
  }
  for (const AttributeSpec& spec : specs) {
    if (!found.attribute(spec.name) && !found.isConstant()) add(spec.name, spec.type, {});
  }
  return operands;
}

CutModel cutAround(const Model& model, const std::vector<NodeId>& nodes) {
  std::vector<NodeId> inside;
  std::ranges::copy_if(nodes, std::back_inserter(inside),
                       [&](NodeId id) { return model[id].alive && model[id].graph == Model::mainGraph; });
  model.sortNodes(inside);
  const std::unordered_set<NodeId> chosen(inside.begin(), inside.end());
  // What is computed from weights alone, such as a dequantised one, comes along.
  std::vector<bool> varies(model.valueCapacity());
  for (const ValueId id : inputsOf(model)) varies[id.index] = !model[id].initializer;
  for (const NodeId id : model.nodesOf(Model::mainGraph)) {
    const bool readsData =
        std::ranges::any_of(readBy(model, id), [&](ValueId input) -> bool { return varies[input.index]; });
    for (const ValueId output : model[id].outputs) {
      if (output) varies[output.index] = readsData;
    }
  }
  CutModel cut;
  const auto isOutside = [&](const Use& use) { return !chosen.contains(model.ancestorIn(Model::mainGraph, use.node)); };
  for (const NodeId id : inside) {
    for (const ValueId input : readBy(model, id)) {
      if (varies[input.index] && !chosen.contains(model[input].producer)) addOnce(cut.from, model[input].name);
    }
    for (const ValueId output : model[id].outputs) {
      if (output && (model[output].isOutput() || std::ranges::any_of(model[output].uses, isOutside)))
        cut.to.push_back(model[output].name);
    }
  }
  return cut;
}

}  // namespace graft
