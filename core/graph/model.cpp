#include "core/graph/model.h"

#include <fmt/format.h>

#include <mutex>
#include <ranges>

#include "core/base/algorithm.h"

namespace graft {

const Attribute* Node::attribute(std::string_view wanted) const { return findNamed(attributes, wanted); }

std::vector<GraphId> Node::bodies() const {
  std::vector<GraphId> result;
  for (const Attribute& attribute : attributes) {
    if (attribute.get<GraphId>() || attribute.get<std::vector<GraphId>>()) append(result, attribute.graphs());
  }
  return result;
}

std::vector<GraphId> Model::graphs() const {
  std::vector<GraphId> result;
  for (uint32_t i = 0; i < graphs_.size(); ++i) {
    if (graphs_[i]->alive) result.push_back({i});
  }
  return result;
}

std::vector<NodeId> Model::nodesOf(GraphId graph) const {
  std::vector<NodeId> result;
  for (const NodeId id : (*this)[graph].everyNode) {
    if ((*this)[id].alive) result.push_back(id);
  }
  sortNodes(result);
  return result;
}

std::vector<NodeId> Model::nodes() const {
  std::vector<NodeId> result;
  for (const GraphId graph : graphs()) append(result, nodesOf(graph));
  return result;
}

const std::vector<NodeId>& Model::everWith(Op op) const {
  static const std::vector<NodeId> none;
  return op.index() < byOp_.size() ? byOp_[op.index()] : none;
}

uint64_t Model::weightBytes() const {
  uint64_t total = 0;
  for (size_t i = 0; i < graphs_.size(); ++i) total += graphs_[i]->alive ? weightBytes_[i] : 0;
  return total;
}

bool Model::before(NodeId a, NodeId b) const {
  return std::tuple((*this)[a].graph, (*this)[a].order, a) < std::tuple((*this)[b].graph, (*this)[b].order, b);
}

void Model::sortNodes(std::vector<NodeId>& nodes) const {
  // Sorting copies of the keys touches each node once.
  auto keys = mapped(nodes, [&](NodeId id) { return std::tuple((*this)[id].graph, (*this)[id].order, id); });
  // Most lists are the nodes of the file, which are in order, and then those that rewrites have added.
  const auto rest = std::ranges::is_sorted_until(keys);
  if (rest == keys.end()) return;
  std::stable_sort(rest, keys.end());
  std::ranges::inplace_merge(keys, rest);
  for (size_t i = 0; i < keys.size(); ++i) nodes[i] = std::get<NodeId>(keys[i]);
}

GraphId Model::parentOf(GraphId graph) const {
  const NodeId owner = (*this)[graph].owner;
  return owner ? (*this)[owner].graph : GraphId();
}

GraphId Model::rootOf(GraphId graph) const {
  while (const GraphId parent = parentOf(graph)) graph = parent;
  return graph;
}

NodeId Model::ancestorIn(GraphId graph, NodeId node) const {
  while (node && (*this)[node].graph != graph) node = (*this)[(*this)[node].graph].owner;
  return node;
}

int Model::opset(GraphId graph, std::string_view domain) const {
  const GraphId root = rootOf(graph);
  for (const OpsetImport& import : (*this)[root].opsets) {
    if (import.domain == domain || (domain.empty() && import.domain == "ai.onnx")) {
      return static_cast<int>(std::clamp<int64_t>(import.version, 0, INT32_MAX));
    }
  }
  return root == mainGraph ? 0 : opset(mainGraph, domain);
}

GraphId Model::calleeOf(const Node& node) const {
  for (auto [next, end] = functions_.equal_range(node.op); next != end; ++next) {
    const Graph& function = (*this)[next->second];
    if (function.alive && function.overload == node.overload.text()) return next->second;
  }
  return {};
}

std::string Model::unusedName(const std::string& wanted, Names names) const {
  std::string name = wanted;
  for (size_t number = 2; names_.count(nameHash(name, names)) > 0; ++number) {
    // After a few tries, jump: thousands of values may want the same name.
    constexpr size_t tries = 8;
    name = fmt::format("{}_{}", wanted, number <= tries ? number : number + names_.size());
  }
  return name;
}

bool Model::isNameRepeated(const std::string& name) const { return names_.count(nameHash(name)) > 1; }

void Model::undo(Edit& edit) {
  for (Change& change : std::views::reverse(edit.changes)) exchange(change);
}

void Model::redo(Edit& edit) {
  for (Change& change : edit.changes) exchange(change);
}

NodeId Model::create(Node node) {
  const NodeId id{static_cast<uint32_t>(nodes_.size())};
  node.alive = false;
  node.usePositions.assign(node.inputs.size(), 0);
  if (node.op.index() >= byOp_.size()) byOp_.resize(node.op.index() + 1);
  byOp_[node.op.index()].push_back(id);
  mutate(node.graph).everyNode.push_back(id);
  nodes_.push_back(std::make_unique<Node>(std::move(node)));
  return id;
}

ValueId Model::create(Value value) {
  values_.push_back(std::make_unique<Value>(std::move(value)));
  return {static_cast<uint32_t>(values_.size() - 1)};
}

GraphId Model::create(Graph graph) {
  weightBytes_.push_back(0);
  graphs_.push_back(std::make_unique<Graph>(std::move(graph)));
  return {static_cast<uint32_t>(graphs_.size() - 1)};
}

std::shared_ptr<const ChangeJournal> Model::journal() const {
  // Several threads may be reading the model.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!journal_) journal_ = std::make_shared<ChangeJournal>();
  return journal_;
}

void Model::exchange(Change& change) {
  std::visit(
      Overloaded{
          [&](change::NodeAlive& c) { setAlive(c.node, std::exchange(c.alive, !c.alive)); },
          [&](change::GraphAlive& c) { setAlive(c.graph, std::exchange(c.alive, !c.alive)); },
          [&](change::Input& c) {
            unlinkInput(c.node, c.slot);
            std::swap(mutate(c.node).inputs[c.slot], c.value);
            linkInput(c.node, c.slot);
          },
          [&](change::Output& c) {
            unlinkOutput(c.node, c.slot);
            std::swap(mutate(c.node).outputs[c.slot], c.value);
            linkOutput(c.node, c.slot);
          },
          [&](change::Order& c) { std::swap(mutate(c.node).order, c.order); },
          [&](change::Initializer& c) {
            Value& value = mutate(c.value);
            const TensorPtr tensor = std::exchange(c.tensor, value.initializer);
            setTensors(value, tensor, value.isInput ? nullptr : tensor);
          },
          [&](change::ValueFacts& c) { std::swap(mutate(c.value).facts, *c.facts); },
          [&](change::NameTaken& c) { std::exchange(c.taken, !c.taken) ? names_.add(c.hash) : names_.remove(c.hash); },
          [&](change::Opsets& c) { std::swap(mutate(c.graph).opsets, c.opsets); },
          [&](change::IrVersion& c) { std::swap(irVersion, c.version); },
          [&](change::ChosenTarget& c) { std::swap(target, c.target); },
          [&](change::Declared& c) { swapDeclared(c); },
          [&](change::Declarations& c) { swapDeclarations(c); },
      },
      change);
}

void Model::setAlive(NodeId id, bool alive) {
  Node& node = mutate(id);
  node.alive = alive;
  for (uint32_t slot = 0; slot < node.inputs.size(); ++slot) alive ? linkInput(id, slot) : unlinkInput(id, slot);
  for (uint32_t slot = 0; slot < node.outputs.size(); ++slot) alive ? linkOutput(id, slot) : unlinkOutput(id, slot);
  if (!node.isConstant()) nodeCount_ = alive ? nodeCount_ + 1 : nodeCount_ - 1;
}

void Model::setAlive(GraphId id, bool alive) {
  Graph& graph = mutate(id);
  graph.alive = alive;
  for (const Declaration& output : graph.outputs) {
    uint32_t& count = mutate(output.value).outputCount;
    count = alive ? count + 1 : count - 1;
  }
  if (!graph.isFunction) return;
  if (alive) {
    functions_.emplace(graph.function, id);
  } else {
    std::erase_if(functions_, [&](const auto& entry) { return entry.second == id; });
  }
}

void Model::swapDeclared(change::Declared& change) {
  Value& value = mutate(change.value);
  std::swap(value.declared, change.type);
  std::swap(value.isInput, change.isInput);
  if (value.isInput != change.isInput)
    setTensors(value, value.initializer, value.isInput ? nullptr : value.initializer);
}

void Model::swapDeclarations(change::Declarations& change) {
  std::vector<Declaration>& list = mutate(change.graph).*change::Declarations::memberOf(change.list);
  std::swap(list, change.items);
  if (change.list != change::Declarations::List::Outputs) return;
  for (const Declaration& output : list) ++mutate(output.value).outputCount;
  for (const Declaration& output : change.items) --mutate(output.value).outputCount;
}

void Model::setTensors(Value& value, TensorPtr initializer, TensorPtr constant) {
  const auto bytes = [&] {
    const TensorPtr& tensor = value.initializer ? value.initializer : value.constant;
    return tensor ? tensor->byteSize() : 0;
  };
  // Of a weight, its shape is enough to match on. Small constants, and any that may hold sizes, are read whole.
  if (constant && !constant->hasData() &&
      (constant->count() <= mostTrackedElements || tracksElements(constant->element())))
    constant = nullptr;
  weightBytes_[value.graph.index] -= bytes();
  value.initializer = std::move(initializer);
  value.constant = std::move(constant);
  weightBytes_[value.graph.index] += bytes();
}

void Model::linkInput(NodeId id, uint32_t slot) {
  Node& node = mutate(id);
  if (!node.inputs[slot]) return;
  std::vector<Use>& uses = mutate(node.inputs[slot]).uses;
  node.usePositions[slot] = static_cast<uint32_t>(uses.size());
  uses.push_back({id, slot});
}

void Model::unlinkInput(NodeId id, uint32_t slot) {
  const Node& node = (*this)[id];
  if (!node.inputs[slot]) return;
  std::vector<Use>& uses = mutate(node.inputs[slot]).uses;
  const uint32_t position = node.usePositions[slot];
  uses[position] = uses.back();
  mutate(uses[position].node).usePositions[uses[position].slot] = position;
  uses.pop_back();
}

void Model::linkOutput(NodeId id, uint32_t slot) {
  const Node& node = (*this)[id];
  if (!node.outputs[slot]) return;
  Value& value = mutate(node.outputs[slot]);
  value.producer = id;
  value.slot = slot;
  if (node.isConstant() && node.attributes.size() == 1)
    setTensors(value, value.initializer, constantOf(node.attributes[0]));
}

void Model::unlinkOutput(NodeId id, uint32_t slot) {
  const ValueId output = (*this)[id].outputs[slot];
  if (!output) return;
  Value& value = mutate(output);
  value.producer = {};
  if (value.constant) setTensors(value, value.initializer, nullptr);
}

}  // namespace graft
