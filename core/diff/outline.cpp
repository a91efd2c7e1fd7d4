#include "core/diff/outline.h"

#include <mutex>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/io/sparse.h"
#include "core/ops/call.h"
#include "core/ops/traits.h"

namespace graft::diff {
namespace {

// The roles of inputs that the newest opset lacks, and of the inputs and outputs of bodies, start here.
constexpr uint32_t oldInputRoles = 1U << 28U;
constexpr uint32_t bodyRoles = 1U << 29U;

/// What an old opset means by leaving out an attribute, as if it were given. Like the forms, it lives on.
const Attribute* impliedAttribute(const Operand& operand) {
  static std::mutex mutex;
  static std::unordered_map<const Operand*, Attribute> known;
  const std::scoped_lock lock(mutex);
  return &known.try_emplace(&operand, Attribute::of(operand.name, operand.implied)).first->second;
}

class Outliner {
 public:
  explicit Outliner(const Model& model) : model_(model), makers_(model.valueCapacity()) {}

  Outline run() && {
    outline_.opsets = model_[Model::mainGraph].opsets;
    outline_.irVersion = model_.irVersion;
    outline_.nodeCount = model_.nodeCount();
    outline_.vertices.reserve(model_.nodeCount() + model_.nodeCount() / 8);
    for (const GraphId graph : model_.graphs()) {
      if (model_[graph].isFunction) outline_.functions.push_back(graph);
      if (!model_[graph].owner) addGraph(graph);
    }
    for (uint32_t i = 0; i < model_.valueCapacity(); ++i) {
      const Value& value = model_[ValueId{i}];
      if (value.isStored() && value.uses.empty() && !value.isOutput() && model_[value.graph].alive)
        outline_.unused.push_back(portOf({i}, 0));
    }
    return std::move(outline_);
  }

 private:
  struct Maker {
    Index vertex = nobody;
    uint32_t slot = 0;
  };

  /// What the file holds for a value, be it constant or not.
  TensorPtr dataOf(ValueId id) {
    const Value& value = model_[id];
    if (!value.sparse) return value.constant ? value.constant : value.initializer;
    TensorPtr& known = sparse_[id];
    return known ? known : known = SparseTensor::decode(*value.sparse).comparable();
  }

  Port portOf(ValueId id, uint32_t role) {
    const Value& value = model_[id];
    return {role,      makers_[id.index].vertex, makers_[id.index].slot, id, value.isInput ? nullptr : dataOf(id),
            value.name};
  }

  Index add(Vertex vertex, std::span<const ValueId> outputs) {
    const Index index = outline_.size();
    for (const Port& port : vertex.ports) {
      if (port.from != nobody) outline_.vertices[port.from].readers.emplace_back(index, port.role, port.slot);
    }
    while (!outputs.empty() && !outputs.back()) outputs = outputs.first(outputs.size() - 1);
    for (const ValueId id : outputs) {
      if (id) makers_[id.index] = {index, static_cast<uint32_t>(vertex.results.size())};
      vertex.results.push_back(id ? Result{model_[id].name, model_[id].facts.type} : Result{});
    }
    outline_.vertices.push_back(std::move(vertex));
    return index;
  }

  void addGraph(GraphId id) {
    const Graph& graph = model_[id];
    Scope scope{.name = scopeOf(model_, id),
                .root = model_.rootOf(id),
                .ownerAttribute = graph.ownerAttribute,
                .attributeDefaults = graph.attributeDefaults};
    for (const Declaration& input : graph.inputs) {
      const Value& value = model_[input.value];
      if (!value.isInput) continue;
      Vertex vertex{.kind = Vertex::Kind::Input, .graph = id, .name = value.name};
      if (TensorPtr data = dataOf(input.value))
        vertex.ports.push_back({.value = input.value, .constant = std::move(data), .name = value.name});
      scope.inputs.push_back(add(std::move(vertex), {&input.value, 1}));
    }
    for (const NodeId node : model_.nodesOf(id)) addNode(node);
    for (const Declaration& output : graph.outputs) {
      const Value& value = model_[output.value];
      scope.outputs.push_back(add({.kind = Vertex::Kind::Output,
                                   .graph = id,
                                   .name = value.name,
                                   .ports = {portOf(output.value, 0)},
                                   .results = {{{}, value.declared ? *value.declared : value.facts.type}}},
                                  {}));
    }
    outline_.scopes[id] = std::move(scope);
  }

  void addNode(NodeId id) {
    const Node& node = model_[id];
    if (node.isConstant() && firstOutput(node) && model_[firstOutput(node)].constant) return;
    const Call call(model_, id);
    Vertex vertex{.node = id,
                  .graph = node.graph,
                  .op = node.op,
                  .form = call.form,
                  .name = labelOf(model_, id),
                  .nodeName = node.name,
                  .callee = model_.calleeOf(node)};
    addInputs(vertex, node, call);
    addAttributes(vertex, call);
    const std::vector<GraphId> bodies = addBodies(vertex, node);
    const Index index = add(std::move(vertex), node.outputs);
    for (const GraphId body : bodies) outline_.scopes[body].owner = index;
  }

  void addInputs(Vertex& vertex, const Node& node, const Call& call) {
    const bool commutes = isCommutative(node.op);
    vertex.ports.reserve(node.inputs.size());
    for (uint32_t slot = 0; slot < node.inputs.size(); ++slot) {
      if (!node.inputs[slot]) continue;
      Port& port = vertex.ports.emplace_back(portOf(node.inputs[slot], commutes ? 0 : slot));
      const Operand* operand = call.form && !call.form->isVariadic() ? call.form->atSlot(slot) : nullptr;
      if (!operand) continue;
      port.operand = operand->name;
      if (!commutes) port.role = operand->isInput() ? operand->position : oldInputRoles + slot;
      port.isDefault = port.constant && operand->parameter && operand->parameter->optional && call.isDefault(*operand);
    }
  }

  static void addAttributes(Vertex& vertex, const Call& call) {
    const auto add = [&](const Attribute& attribute, const Operand* operand) {
      const bool isDefault = operand && call.isDefault(*operand);
      const TensorPtr tensor = operand && operand->isInput() ? call.tensorFor(*operand, attribute.content) : nullptr;
      if (!tensor) {
        vertex.settings.emplace_back(&attribute, isDefault);
        return;
      }
      vertex.ports.push_back({.role = static_cast<uint32_t>(operand->position),
                              .constant = tensor,
                              .name = operand->name,
                              .operand = operand->name,
                              .isDefault = isDefault});
    };
    for (const Attribute& attribute : call.attributes) {
      if (attribute.graphs().empty()) add(attribute, call.form ? call.form->forAttribute(attribute.name) : nullptr);
    }
    for (const Operand& operand : call.form ? call.form->operands : std::span<const Operand>()) {
      if (operand.implied.index() != 0 && !call.isGiven(operand)) add(*impliedAttribute(operand), &operand);
    }
    std::ranges::sort(vertex.settings, {}, [](const Setting& item) { return std::string_view(item.attribute->name); });
    if (!std::ranges::is_sorted(vertex.ports, {}, &Port::role)) std::ranges::stable_sort(vertex.ports, {}, &Port::role);
  }

  std::vector<GraphId> addBodies(Vertex& vertex, const Node& node) {
    std::vector<GraphId> bodies = node.bodies();
    std::ranges::stable_sort(bodies, {}, [&](GraphId body) { return std::string_view(model_[body].ownerAttribute); });
    constexpr uint32_t rolesOfAList = 1U << 16U;
    uint32_t first = bodyRoles;
    for (const GraphId body : bodies) {
      addGraph(body);
      const Scope& scope = outline_.scopes[body];
      for (const std::vector<Index>* list : {&scope.inputs, &scope.outputs}) {
        for (uint32_t i = 0; i < list->size(); ++i) vertex.ports.push_back({.role = first + i, .from = (*list)[i]});
        first += rolesOfAList;
      }
    }
    return bodies;
  }

  const Model& model_;
  std::vector<Maker> makers_;
  std::unordered_map<ValueId, TensorPtr> sparse_;
  Outline outline_;
};

}  // namespace

Outline outlineOf(const Model& model) { return Outliner(model).run(); }

}  // namespace graft::diff
