#include "core/ops/type_conflicts.h"

#include <map>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/ops/infer_control.h"
#include "core/ops/runtime_schemas.h"

namespace graft {
namespace {

bool differ(DataType a, DataType b) { return a != b && a != DataType::Unknown && b != DataType::Unknown; }

DataType elementOf(const Model& model, ValueId id) { return id ? model[id].facts.type.element : DataType::Unknown; }

DataType elementAt(const Model& model, const std::vector<Declaration>& list, size_t index) {
  return elementOf(model, index < list.size() ? list[index].value : ValueId());
}

void checkParameters(const Model& model, const Node& node, const Schema& schema) {
  std::map<std::string_view, DataType> bound;
  const auto check = [&](const std::vector<Parameter>& parameters, const std::vector<ValueId>& values) {
    for (size_t slot = 0; slot < values.size() && !parameters.empty(); ++slot) {
      if (slot >= parameters.size() && !parameters.back().variadic) return;
      const Parameter& parameter = parameters[std::min(slot, parameters.size() - 1)];
      const DataType type = elementOf(model, values[slot]);
      // Graft's own schemas list only the types that its rules may use, but floats that go together are of one kind.
      if (type == DataType::Unknown || (isRuntimes(schema) && (!isFloat(type) || parameter.typeVariable != "T")))
        continue;
      if (!isRuntimes(schema) && !contains(parameter.types, type))
        fail("{}'s {} cannot be {}", node.op.name(), parameter.name, nameOf(type));
      if (!parameter.homogeneous || parameter.typeVariable.starts_with("tensor(")) continue;
      const DataType first = bound.try_emplace(parameter.typeVariable, type).first->second;
      if (first != type) fail("{} mixes {} and {}", node.op.name(), nameOf(first), nameOf(type));
    }
  };
  check(schema.inputs, node.inputs);
  if (!isRuntimes(schema)) check(schema.outputs, node.outputs);
}

void checkBranches(const Model& model, const Node& node) {
  const std::vector<GraphId> bodies = node.bodies();
  for (size_t i = 0; i < node.outputs.size() && bodies.size() == 2; ++i) {
    const DataType one = elementAt(model, model[bodies[0]].outputs, i);
    const DataType other = elementAt(model, model[bodies[1]].outputs, i);
    if (differ(one, other)) fail("If's branches give {} and {} for output {}", nameOf(one), nameOf(other), i);
  }
}

void checkBody(const Model& model, const Node& node, const Carried& carried) {
  if (node.bodies().empty()) return;
  const Graph& body = model[node.bodies()[0]];
  const std::string& name = node.op.name();
  for (size_t slot = 0; slot < body.inputs.size(); ++slot) {
    const DataType given = slot >= carried.firstInput ? elementOf(model, node.input(slot))
                           : slot == 0                ? DataType::Int64
                                                      : DataType::Bool;
    if (const DataType taken = elementAt(model, body.inputs, slot); differ(given, taken)) {
      fail("{}'s body takes {} as {}, but gets {}", name, model[body.inputs[slot].value].name, nameOf(taken),
           nameOf(given));
    }
  }
  for (size_t i = 0; i < carried.count; ++i) {
    const DataType before = elementOf(model, node.input(carried.firstInput + i));
    const DataType after = elementAt(model, body.outputs, carried.firstOutput + i);
    if (differ(before, after))
      fail("{}'s body turns a value that it carries from {} into {}", name, nameOf(before), nameOf(after));
  }
}

}  // namespace

void checkElementTypes(const Model& model, NodeId id, const Call& call) {
  const Node& node = model[id];
  checkParameters(model, node, *call.form->own);
  if (node.op.is("If")) checkBranches(model, node);
  if (const std::optional<Carried> carried = carriedBy(model, node)) checkBody(model, node, *carried);
}

void checkDeclaredType(const Value& value) {
  if (!value.declared) return;
  const Type& declared = *value.declared;
  const Type& found = value.initializer ? value.initializer->type() : value.facts.type;
  const auto isTensor = [](const Type& type) { return type.element != DataType::Unknown; };
  if (differ(declared.element, found.element) || (found.composite && isTensor(declared)) ||
      (declared.composite && isTensor(found) && !value.sparse))
    fail("it is declared as {}, but is {}", typeText(declared), typeText(found));
}

}  // namespace graft
