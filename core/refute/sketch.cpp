#include "core/refute/sketch.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/io/codec.h"
#include "core/ops/infer.h"
#include "core/ops/spelling.h"

namespace graft::refute {
namespace {

using Kind = Sketch::Value::Kind;

/// No graph of the search has a larger constant.
constexpr int64_t mostElements = 1 << 16;

Attribute attributeOf(const std::string& name, const TensorPtr& tensor, const AttributeSpec& spec) {
  using enum AttributeType;
  const bool isText = tensor->element() == DataType::String;
  if (isText != (spec.type == String || spec.type == Strings)) fail("{} has the wrong type", name);
  if ((spec.type == String || spec.type == Int || spec.type == Float) && tensor->count() != 1)
    fail("{} needs one element", name);
  switch (spec.type) {
    case String: return Attribute::of(name, tensor->strings()[0]);
    case Strings: return Attribute::of(name, tensor->strings());
    case Int: return Attribute::of(name, tensor->integers()[0]);
    case Ints: return Attribute::of(name, tensor->integers());
    case Float: return Attribute::of(name, static_cast<float>(tensor->number(0)));
    case Floats:
      return Attribute::of(name, mapped(tensor->numbers(), [](double number) { return static_cast<float>(number); }));
    default: return Attribute::of(name, tensor);
  }
}

std::vector<Facts> inferOutputs(const Sketch& sketch, const Sketch::Node& node, size_t count) {
  const Form* form = newestForm(node.op);
  if (!form) return std::vector<Facts>(count);
  std::vector<Attribute> attributes;
  for (const auto& [name, tensor] : node.attributes) {
    const Operand* operand = form->find(name);
    if (operand && operand->spec) attributes.push_back(attributeOf(name, tensor, *operand->spec));
  }
  const auto inputOf = [&](int index) {
    return index == absent ? Input() : Input{&sketch.values[index].facts, sketch.values[index].literal};
  };
  Call call(node.op, INT32_MAX, mapped(node.inputs, inputOf), std::move(attributes), count);
  if (call.op.is("Split")) call = respell(call, newestOpset()).call.value_or(call);
  Inferred inferred = infer(call);
  if (!inferred.error.empty()) fail("{}", inferred.error);
  GRAFT_ASSERT(inferred.outputs.size() == count);
  return std::move(inferred.outputs);
}

bool isUnsigned(DataType type) { return type == DataType::Bool || nameOf(type).starts_with('u'); }

}  // namespace

Sketch::Value Sketch::Value::of(TensorPtr literal) {
  Facts facts = literal->facts();
  return {Kind::Literal, std::move(facts), std::move(literal)};
}

Sketch::Value Sketch::Value::of(Kind kind, DataType type, const Sizes& sizes) {
  GRAFT_ASSERT(kind == Kind::Input || kind == Kind::Weight);
  if (elementCount(sizes).value_or(INT64_MAX) > mostElements) fail("the tensor would be too large");
  return {kind, {{type, Shape(sizes.begin(), sizes.end())}}};
}

Sizes Sketch::Value::sizes() const {
  if (!facts.type.shape) return {2, 3};
  return mapped(*facts.type.shape, [](const Dim& size) { return size.isKnown() ? size.value() : 3; });
}

void Sketch::Node::setInput(size_t position, int value) {
  if (position >= inputs.size()) inputs.resize(position + 1, absent);
  inputs[position] = value;
  while (!inputs.empty() && inputs.back() == absent) inputs.pop_back();
}

int Sketch::add(Value value) {
  values.push_back(std::move(value));
  return static_cast<int>(values.size()) - 1;
}

const Sketch::Node& Sketch::add(Node node, size_t outputCount) {
  GRAFT_ASSERT(node.outputs.empty());
  for (Facts& facts : inferOutputs(*this, node, outputCount))
    node.outputs.push_back(add({Kind::Result, std::move(facts)}));
  return nodes.emplace_back(std::move(node));
}

std::vector<int> Sketch::leaves() const {
  std::vector<int> found;
  for (const Node& node : nodes) {
    for (const int input : node.inputs) {
      if (input != absent && values[input].kind != Kind::Result) addOnce(found, input);
    }
  }
  return found;
}

size_t Sketch::readerCount(int value) const {
  size_t count = 0;
  for (const Node& node : nodes) count += std::ranges::count(node.inputs, value);
  return count;
}

TensorPtr Sketch::literalOf(const Node& node, std::string_view operand) const {
  if (const auto found = node.attributes.find(operand); found != node.attributes.end()) return found->second;
  const Form* form = newestForm(node.op);
  const Operand* named = form ? form->find(operand) : nullptr;
  const int input = named && named->isInput() ? node.input(named->position) : absent;
  return input == absent ? nullptr : values[input].literal;
}

void Sketch::dropUnneededBefore(size_t first) {
  while (first-- > 0) {
    const auto isRead = [&](int output) { return output != absent && readerCount(output) > 0; };
    if (std::ranges::none_of(nodes[first].outputs, isRead)) nodes.erase(nodes.begin() + static_cast<ptrdiff_t>(first));
  }
}

void Sketch::resize(const std::function<int64_t(int64_t)>& change, bool inLists) {
  for (const int index : leaves()) {
    Value& leaf = values[index];
    if (leaf.kind == Kind::Input && leaf.facts.type.shape) {
      for (Dim& size : *leaf.facts.type.shape) size = size.isKnown() ? Dim(change(size.value())) : size;
    } else if (leaf.literal && leaf.type() == DataType::Int64 && leaf.sizes().size() <= 1) {
      // The length of such a list is mostly a rank, not a size.
      if (inLists)
        leaf = Value::of(
            Tensor::ofIntegers(leaf.type(), leaf.sizes(), mapped(leaf.literal->integers(), std::cref(change))));
    } else if (leaf.kind != Kind::Input) {
      leaf = remade(leaf, leaf.type(), mapped(leaf.sizes(), std::cref(change)));
    }
  }
}

void Sketch::retype(DataType from, DataType to) {
  for (Node& node : nodes) {
    const auto target = node.attributes.find("to");
    if (target != node.attributes.end() && target->second->integers() == Sizes{static_cast<int64_t>(from)})
      target->second = Tensor::ofIntegers(DataType::Int64, {}, Sizes{static_cast<int64_t>(to)});
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Parameter* parameter = parameterAt(node.op, i);
      if (node.inputs[i] == absent || (parameter && !contains(parameter->types, to))) continue;
      Value& value = values[node.inputs[i]];
      if (value.type() != from) continue;
      if (value.literal) value = remade(value, to, value.sizes());
      value.facts.type.element = to;
    }
  }
}

Sketch::Value remade(const Sketch::Value& leaf, DataType type, const Sizes& sizes) {
  Sketch::Value value = Sketch::Value::of(leaf.kind == Kind::Input ? Kind::Input : Kind::Weight, type, sizes);
  if (!leaf.literal) return value;
  if (type == leaf.type() && sizes == leaf.sizes()) return leaf;
  if (!isPlain(type) || !isPlain(leaf.type()) || leaf.literal->count() == 0) fail("the literal cannot be remade");
  std::vector<double> numbers(elementCount(sizes).value_or(0));
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = leaf.literal->number(static_cast<int64_t>(i) % leaf.literal->count());
    if (isFloat(type)) continue;
    const double limit = type == DataType::Bool ? 1 : std::ldexp(1, std::min(bitsOf(type), 53) - 1) - 1;
    numbers[i] = std::clamp(std::round(isUnsigned(type) ? std::abs(numbers[i]) : numbers[i]), -limit, limit);
  }
  return Sketch::Value::of(Tensor::ofNumbers(type, sizes, numbers));
}

const Parameter* parameterAt(Op op, size_t position) {
  const Form* form = newestForm(op);
  if (!form || form->newest->inputs.empty()) return nullptr;
  return &form->newest->inputs[std::min(position, form->newest->inputs.size() - 1)];
}

Tracing traceModel(const Model& model, const Example& example) {
  Tracing tracing{{.opset = model.opset()}};
  Sketch& sketch = tracing.sketch;
  const auto indexOf = [&](ValueId id) {
    if (!id) return absent;
    const auto [entry, isNew] = tracing.values.try_emplace(id);
    if (!isNew) return entry->second;
    const Value& value = model[id];
    const Kind kind = !value.constant                         ? (value.producer ? Kind::Result : Kind::Input)
                      : findNamed(example.inputs, value.name) ? Kind::Weight
                                                              : Kind::Literal;
    return entry->second = sketch.add({kind, value.facts, kind == Kind::Literal ? value.constant : nullptr});
  };
  for (const NodeId id : model.nodesOf(Model::mainGraph)) {
    if (model[id].isConstant()) continue;
    const Call call(model, id);
    Sketch::Node node{.op = call.op, .name = model[id].name};
    for (auto& entry : decodeNodeMetadata(model[id].extra.text())) node.metadata.insert(std::move(entry));
    for (size_t slot = 0; slot < model[id].inputs.size(); ++slot) {
      const Operand* operand = call.form && !call.form->isVariadic() ? call.form->atSlot(slot) : nullptr;
      node.setInput(operand ? operand->position : slot, indexOf(model[id].inputs[slot]));
    }
    for (const Attribute& attribute : call.attributes) {
      const Operand* operand = call.form ? call.form->forAttribute(attribute.name) : nullptr;
      const bool isInput = operand && operand->isInput();
      TensorPtr literal = isInput ? call.tensorFor(*operand, attribute.content) : constantOf(attribute);
      if (!literal) fail("the attribute {} has no literal", attribute.name);
      if (isInput) {
        node.setInput(operand->position, sketch.add(Sketch::Value::of(std::move(literal))));
      } else if (attribute.name != "num_outputs") {
        node.attributes[attribute.name] = std::move(literal);
      }
    }
    node.outputs = mapped(model[id].outputs, indexOf);
    tracing.nodes[id] = static_cast<int>(sketch.nodes.size());
    sketch.nodes.push_back(std::move(node));
  }
  return tracing;
}

}  // namespace graft::refute
