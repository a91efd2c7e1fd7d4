#include "core/ops/problems.h"

#include <map>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/ops/infer.h"
#include "core/ops/runtime_schemas.h"
#include "core/ops/type_conflicts.h"

namespace graft {
namespace {

template <class Check>
void checkTypes(bool stopsLoading, const Check& check) {
  if (const auto conflict = failureOf(check))
    fail("{}{}", *conflict, stopsLoading ? ", so ONNX Runtime will not load the model" : "");
}

/// The runtime looks into a function only for a call, and then passes over its declarations.
bool isInFunction(const Model& model, GraphId graph) { return model.rootOf(graph) != Model::mainGraph; }

/// The runtime's own operator of that name takes other types.
bool isBeforeItsTime(const Call& call) {
  return call.form && !isRuntimes(*call.form->own) && call.opset < call.form->own->since;
}

void checkCall(const Model& model, NodeId id, const Call& call) {
  const Schema& schema = *call.form->own;
  if (isBeforeItsTime(call)) fail("before opset {} only ONNX Runtime has {}", schema.since, call.op.name());
  checkTypes(!isInFunction(model, model[id].graph), [&] { checkElementTypes(model, id, call); });
  Inferred inferred = infer(call);
  if (!inferred.error.empty()) fail("{}", inferred.error);
  if (isRuntimes(schema)) return;
  for (const Attribute& attribute : call.attributes) {
    if (!findNamed(schema.attributes, attribute.name) && !attribute.name.starts_with("__"))
      fail("{} has no attribute {} at opset {}", call.op.name(), attribute.name, call.opset);
  }
  if (call.op.definition()) return;
  // Graft's own inference passes over what it has no use for. A branch may be meant for other shapes than these.
  const auto isBody = [](const AttributeSpec& spec) { return spec.type == AttributeType::Graph; };
  if (!call.hasReference() && !model[model[id].graph].owner && std::ranges::none_of(schema.attributes, isBody))
    inferWithOnnx(call, inferred.outputs);
}

bool contradicts(const Type& declared, const Type& found) {
  // Some exporters write an empty shape for one that they do not know.
  if (!declared.shape || !found.shape || declared.shape->empty()) return false;
  return !std::ranges::equal(*declared.shape, *found.shape,
                             [](Dim a, Dim b) { return !a.isKnown() || !b.isKnown() || a == b; });
}

void checkValue(const Model& model, const Value& value) {
  if (value.constant && value.constant->element() != DataType::String && bitsOf(value.constant->element()) == 0)
    fail("its element type is number {}, which Graft does not know", static_cast<int>(value.constant->element()));
  if (!value.declared) return;
  const bool stopsLoading = (value.isInput || !value.initializer) && !isInFunction(model, value.graph) &&
                            !(value.producer && isBeforeItsTime(Call(model, value.producer)));
  checkTypes(stopsLoading, [&] { checkDeclaredType(value); });
  if (value.graph == Model::mainGraph && contradicts(*value.declared, value.facts.type))
    fail("it is declared as {}, but is {}", typeText(*value.declared), typeText(value.facts.type));
}

/// The functions whose calls never come to an end.
std::vector<std::string> endlessFunctions(const Model& model, const std::vector<NodeId>& nodes) {
  std::map<GraphId, std::vector<GraphId>> callers;
  std::map<GraphId, size_t> openCalls;
  for (const NodeId id : nodes) {
    const GraphId callee = model.calleeOf(model[id]);
    if (!callee) continue;
    ++openCalls[callers[callee].emplace_back(model.rootOf(model[id].graph))];
    openCalls.try_emplace(callee);
  }
  std::vector<GraphId> ending;
  for (const auto& [function, count] : openCalls) {
    if (count == 0) ending.push_back(function);
  }
  for (size_t i = 0; i < ending.size(); ++i) {
    for (const GraphId caller : callers[ending[i]]) {
      if (--openCalls[caller] == 0) ending.push_back(caller);
    }
  }
  std::vector<std::string> names;
  for (const auto& [function, count] : openCalls) {
    if (count > 0 && model[function].isFunction) names.push_back(scopeOf(model, function));
  }
  return names;
}

}  // namespace

std::optional<std::string> problemAt(const Model& model, NodeId node) {
  const Call call(model, node);
  if (!call.form || model[node].isConstant() || model.calleeOf(model[node])) return std::nullopt;
  return failureOf([&] { checkCall(model, node, call); });
}

std::vector<std::string> problemsOf(const Model& model) {
  constexpr size_t mostListed = 50;
  std::vector<std::string> problems = mapped(model.faults, &ModelFault::message);
  if (problems.size() > mostListed) {
    problems.resize(mostListed);
    problems.push_back(fmt::format("and {} more faults", model.faults.size() - mostListed));
  }
  if (model.irVersion > irVersionFor(newestOpset()))
    problems.push_back(fmt::format("IR version {} is newer than Graft knows", model.irVersion));
  if (model.opset() > newestOpset()) {
    problems.push_back(fmt::format("opset {} is newer than Graft knows; its operators are read as those of {}",
                                   model.opset(), newestOpset()));
  }
  const std::vector<NodeId> nodes = model.nodes();
  if (const std::vector<std::string> endless = endlessFunctions(model, nodes); !endless.empty())
    problems.push_back(fmt::format("calls of {} never end: a function may not call itself", joinWords(endless, "and")));

  const auto note = [&](const std::string& name, const auto& check) {
    if (problems.size() >= mostListed) return;
    if (const auto failure = failureOf(check)) problems.push_back(fmt::format("{}: {}", name, *failure));
  };
  std::map<std::string, size_t> unknown;
  for (const NodeId id : nodes) {
    if (model[id].isConstant() || model.calleeOf(model[id])) continue;
    if (const Call call(model, id); call.form) {
      note(labelOf(model, id), [&] { checkCall(model, id, call); });
    } else {
      ++unknown[call.op.name()];
    }
  }
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    if (const Value& value = model[ValueId{i}]; value.isDefined()) note(value.name, [&] { checkValue(model, value); });
  }
  for (const auto& [name, count] : unknown) {
    problems.push_back(fmt::format("{} is not an operator that Graft knows at this opset ({}); it is carried through",
                                   name, counted(count, "node")));
  }
  return problems;
}

}  // namespace graft
