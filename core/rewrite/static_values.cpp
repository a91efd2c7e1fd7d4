#include "core/rewrite/static_values.h"

#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/eval/compute.h"

namespace graft {
namespace {

/// Shape arithmetic is short, and a search that goes further has run into the data.
constexpr size_t mostValues = 200;

/// The inputs whose elements a node reads. Nothing if it would not be folded even if they were constants.
std::optional<std::span<const ValueId>> operandsOf(const Model& model, NodeId id) {
  if (!id || !mayBeComputed(Call(model, id))) return std::nullopt;
  const std::span<const ValueId> inputs = model[id].inputs;
  return model[id].op.is("CastLike") && !inputs.empty() ? inputs.first(1) : inputs;
}

/// Adds the inputs' axes that these sizes follow from. False, and adds none, if they follow from anything else.
bool addSources(const Model& model, const std::optional<Shape>& sizes, std::vector<Dependence::Axis>& sources) {
  if (!sizes) return false;
  std::vector<std::string> symbols;
  for (const Dim size : *sizes) {
    if (size.isUnknown()) return false;
    size.evaluate([&](const std::string& symbol) {
      addOnce(symbols, symbol);
      return 1;
    });
  }
  absl::flat_hash_set<std::string> open(symbols.begin(), symbols.end());
  std::vector<Dependence::Axis> found = sources;
  for (const Declaration& input : model[Model::mainGraph].inputs) {
    const Shape shape = model[input.value].facts.type.shape.value_or(Shape());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis].evaluate([&](const std::string& symbol) {
        if (open.erase(symbol) > 0) addOnce(found, Dependence::Axis{input.value, axis});
        return 1;
      });
    }
  }
  if (open.empty()) sources = std::move(found);
  return open.empty();
}

}  // namespace

std::vector<NodeId> nodesToFold(const Model& model, ValueId value) {
  std::vector<NodeId> nodes;
  absl::flat_hash_set<ValueId> seen;
  for (std::vector pending{value}; !pending.empty();) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (!id || model[id].constant || !seen.insert(id).second) continue;
    const NodeId producer = model[id].producer;
    if (!producer || seen.size() > mostValues) return {};
    addOnce(nodes, producer);
    if (model[producer].outputs.size() == 1 && constantFrom(model[id].facts)) continue;
    const auto operands = operandsOf(model, producer);
    if (!operands) return {};
    append(pending, *operands);
  }
  model.sortNodes(nodes);
  return nodes;
}

Dependence dependenceOf(const Model& model, std::vector<ValueId> values) {
  Dependence result;
  absl::flat_hash_set<ValueId> seen;
  while (!values.empty() && !result.onData) {
    const ValueId id = values.back();
    values.pop_back();
    if (!id || model[id].constant || constantFrom(model[id].facts) || !seen.insert(id).second) continue;
    const Value& value = model[id];
    const bool isInput = value.isInput && value.graph == Model::mainGraph;
    const std::optional<Shape>& shape = value.facts.type.shape;
    if (isInput && value.initializer) {
      result.weights.push_back(id);
    } else if (isInput && shape && productOf(shape->begin(), shape->end()) == 1) {
      result.options.push_back(id);
    } else if (value.facts.elements && addSources(model, *value.facts.elements, result.sizes)) {
      continue;
    } else if (const auto operands = operandsOf(model, value.producer); !operands || seen.size() > mostValues) {
      result.onData = true;
    } else if (model[value.producer].op.isOneOf({"Shape", "Size"})) {
      result.onData = !addSources(model, Call(model, value.producer).type(0).shape, result.sizes);
    } else {
      append(values, *operands);
    }
  }
  return result;
}

}  // namespace graft
