#include "core/rewrite/add_functions.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/ops/definition.h"
#include "core/ops/infer_model.h"
#include "core/ops/runtime_schemas.h"

namespace graft {
namespace {

/// A function that is yet to be made, and the nodes that will call it.
struct Body {
  Op op;
  BodyPlace place;
  std::vector<AddedNode> nodes;
  std::vector<NodeId> callers;
  /// What they will call.
  Op function;
};

bool areEqual(const AddedNode& a, const AddedNode& b) {
  const auto same = [](const Attribute& x, const Attribute& y) {
    return x.name == y.name && x.reference == y.reference && (!x.reference.empty() || x.sameValueAs(y));
  };
  return a.op == b.op && a.inputs == b.inputs && a.outputs == b.outputs &&
         std::ranges::equal(a.attributes, b.attributes, same);
}

Body bodyOf(const Model& model, NodeId id) {
  const Node& node = model[id];
  const Schema& schema = node.op.definition()->schema;
  Body body{node.op, {.opset = model.opset(node.graph), .prefix = "body"}};
  const Call own(model, id);
  const bool isVariadic = own.form->isVariadic();
  for (size_t slot = 0; slot < std::max(node.inputs.size(), isVariadic ? 0 : schema.inputs.size()); ++slot) {
    const bool isListed = slot + (isVariadic ? 1 : 0) >= schema.inputs.size();
    body.place.inputs.push_back(isListed ? fmt::format("input/{}", slot) : schema.inputs[slot].name);
  }
  for (size_t slot = 0; slot < node.outputs.size(); ++slot)
    body.place.outputs.push_back(fmt::format("output/{}", slot));

  std::vector<Attribute> attributes = node.attributes;
  for (Attribute& attribute : attributes) attribute.reference = attribute.name;
  const Call call(node.op, own.opset, own.inputs, std::move(attributes), own.outputCount);
  if (const auto failure = failureOf([&] { body.nodes = expandBody(call, body.place); }))
    fail("the {} `{}` cannot become a function: {}", node.op.name(), labelOf(model, id), *failure);
  return body;
}

void addFunction(Transaction& transaction, const Body& body) {
  const Model& model = transaction.model();
  const Schema& schema = body.op.definition()->schema;
  const GraphId graph = transaction.addGraph(
      {.name = body.function.type(),
       .extra = encodeFunctionSignature(mapped(schema.attributes, &AttributeSpec::name), schema.doc),
       .isFunction = true,
       .function = body.function.definedAs(nullptr),
       .opsets = {{"", body.place.opset}}});
  std::map<std::string, ValueId> values{{"", {}}};
  const auto define = [&](const std::string& name, const std::string& wanted) {
    return name.empty() ? ValueId() : values[name] = transaction.addValue(graph, wanted);
  };
  for (const std::string& name : body.place.inputs) transaction.addGraphInput(graph, {define(name, name)});
  int64_t order = 0;
  for (const AddedNode& node : body.nodes) {
    const auto defineOutput = [&](const std::string& name) {
      const auto output = std::ranges::find(body.place.outputs, name);
      const bool isOutput = output != body.place.outputs.end();
      return define(name, isOutput ? schema.outputs[output - body.place.outputs.begin()].name : node.op.type());
    };
    const std::string& domain = node.op.domain();
    if (!domain.empty()) transaction.setOpset(graph, domain, std::max(model.opset(Model::mainGraph, domain), 1));
    transaction.addNode({.op = node.op,
                         .graph = graph,
                         .order = order += Model::orderStep,
                         .inputs = mapped(node.inputs, [&](const std::string& name) { return values.at(name); }),
                         .outputs = mapped(node.outputs, defineOutput),
                         .attributes = node.attributes});
  }
  transaction.finishGraph(
      graph, mapped(body.place.outputs, [&](const std::string& name) { return Declaration{values.at(name)}; }));
}

void setOperator(Transaction& transaction, NodeId id, Op op) {
  Node node = transaction.model()[id];
  if (std::exchange(node.op, op) == op) return;
  transaction.removeNode(id);
  transaction.addNode(std::move(node));
}

/// `op`, or the same with a number if it has a function. ONNX has overloads for this, but ONNX Runtime mixes them up.
Op freeName(const Model& model, Op op) {
  const auto isUsed = [&](Op other) {
    return std::ranges::any_of(model.everWith(other), [&](NodeId id) { return model[id].alive; });
  };
  Op name = op;
  for (int number = 2; model.calleeOf({.op = name}) || (name != op && isUsed(name)); ++number)
    name = Op(fmt::format("{}_{}", op.type(), number), op.domain());
  return name;
}

}  // namespace

Rewrites addFunctions(Model& model) {
  constexpr int firstIrWithFunctions = 8;
  Rewrites result;
  std::vector<Body> bodies;
  const auto noteIfUnknown = [&](Op op) {
    if (!newestForm(op) && !op.domain().empty() && op.domain() != runtimeDomain)
      addOnce(result.warnings, fmt::format("{} has no body, so it gets no function", op.name()));
  };
  for (const NodeId id : model.nodes()) {
    if (model.calleeOf(model[id])) continue;
    noteIfUnknown(model[id].op);
    if (!model[id].op.definition()) continue;
    Body body = bodyOf(model, id);
    for (const AddedNode& inner : body.nodes) {
      if (!model.calleeOf({.op = inner.op})) noteIfUnknown(inner.op);
    }
    const auto same = std::ranges::find_if(bodies, [&](const Body& other) {
      return other.op == body.op && other.place.opset == body.place.opset && other.place.inputs == body.place.inputs &&
             other.place.outputs == body.place.outputs && std::ranges::equal(other.nodes, body.nodes, areEqual);
    });
    (same == bodies.end() ? bodies.emplace_back(std::move(body)) : *same).callers.push_back(id);
  }
  if (bodies.empty()) return result;

  Transaction transaction(model, "functions");
  transaction.edit().kind = Edit::Kind::Conversion;
  transaction.raiseIrVersion(firstIrWithFunctions);
  for (Body& body : bodies) {
    body.function = freeName(model, body.op);
    addFunction(transaction, body);
    if (body.function == body.op) continue;
    result.warnings.push_back(fmt::format("the body of {} comes out otherwise for {}, first `{}`, which now call{} {}",
                                          body.op.name(), counted(body.callers.size(), "node"),
                                          labelOf(model, body.callers[0]), body.callers.size() == 1 ? "s" : "",
                                          body.function.name()));
  }
  // In a conversion, a node that comes counts as the successor of the last one that went.
  for (const Body& body : bodies) {
    for (const NodeId id : body.callers) setOperator(transaction, id, body.function);
  }
  refreshFacts(transaction);
  result.edits.push_back(transaction.commit());
  return result;
}

}  // namespace graft
