#include "core/graph/transaction.h"

#include <queue>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/graph/queries.h"

namespace graft {

Transaction::Transaction(Model& model, std::string rule) : model_(model) {
  constexpr size_t usualChanges = 6;
  edit_.rule = std::move(rule);
  edit_.changes.reserve(usualChanges);
}

Transaction::~Transaction() {  // NOLINT(bugprone-exception-escape): only running out of memory can throw.
  if (!committed_) model_.undo(edit_);
}

Edit Transaction::commit() {
  committed_ = true;
  return std::move(edit_);
}

void Transaction::record(Change change) {
  edit_.changes.push_back(std::move(change));
  model_.exchange(edit_.changes.back());
}

ValueId Transaction::addValue(GraphId graph, const std::string& wanted, Facts facts) {
  const ValueId id = model_.create(Value{.graph = graph, .name = model_.unusedName(wanted), .facts = std::move(facts)});
  record(change::NameTaken{Model::nameHash(model_[id].name), true});
  return id;
}

ValueId Transaction::addSuccessor(GraphId graph, const Value& old) {
  if (model_.isNameRepeated(old.name)) return addValue(graph, old.name, old.facts);
  return model_.create(Value{.graph = graph, .name = old.name, .facts = old.facts});
}

std::string Transaction::takeNodeName(const std::string& wanted) {
  if (wanted.empty()) return {};
  std::string name = model_.unusedName(wanted, Model::Names::OfNodes);
  record(change::NameTaken{Model::nameHash(name, Model::Names::OfNodes), true});
  return name;
}

NodeId Transaction::addNode(Node node) { return addNode(std::move(node), nullptr); }

NodeId Transaction::addNode(Node node, const std::function<void(Node&, NodeId)>& fill) {
  const NodeId id = model_.create(std::move(node));
  Node& added = model_.mutate(id);
  if (fill) fill(added, id);
  for (const ValueId input : readBy(model_, id)) {
    const NodeId producer = model_[input].producer;
    if (producer && model_[producer].graph == added.graph)
      added.order = std::max(added.order, model_[producer].order + 1);
  }
  record(change::NodeAlive{id, true});
  edit_.added.push_back(id);
  moveUsersAfter(id);
  return id;
}

void Transaction::removeNode(NodeId id) {
  for (const GraphId body : bodiesOf(model_, id)) removeGraph(body);
  record(change::NodeAlive{id, false});
  if (std::erase(edit_.added, id) == 0) edit_.removed.push_back(id);
}

void Transaction::removeGraph(GraphId id) {
  for (const NodeId node : model_.nodesOf(id)) removeNode(node);
  record(change::GraphAlive{id, false});
}

void Transaction::defineConstant(ValueId value, TensorPtr tensor, int64_t order) {
  GRAFT_ASSERT(!model_[value].isDefined());
  const GraphId graph = model_[value].graph;
  setFacts(value, tensor->facts());
  // Before IR 4 an initializer must also be an input, which only the main graph can afford.
  const bool initializerAllowed =
      !model_[model_.rootOf(graph)].isFunction && (model_.irVersion >= 4 || graph == Model::mainGraph);
  // An output is better made by a node, but before opset 9 a Constant holds floats only.
  const bool wantsNode = model_[value].outputCount > 0 && (model_.opset(graph) >= 9 || isFloat(tensor->element()));
  if (!initializerAllowed || wantsNode) {
    static const Op constant("Constant");
    addNode({.op = constant,
             .graph = graph,
             .order = order,
             .outputs = {value},
             .attributes = {Attribute::of("value", std::move(tensor))}});
    return;
  }
  record(change::Initializer{value, std::move(tensor)});
}

ValueId Transaction::detach(ValueId value) {
  const ValueId moved = addValue(model_[value].graph, model_[value].name, model_[value].facts);
  record(change::Output{model_[value].producer, model_[value].slot, moved});
  return moved;
}

bool needsIdentity(const Model& model, ValueId value, ValueId source) {
  const Value& from = model[source];
  return model[value].outputCount > 0 && (!from.producer || from.outputCount > 0 || from.graph != model[value].graph);
}

void Transaction::forward(ValueId value, ValueId source, int64_t order) {
  GRAFT_ASSERT(!model_[value].isDefined());
  // An earlier call may have handed the source's producer to a graph output.
  for (size_t i = 0; !model_[source].isDefined() && i < edit_.replaced.size(); ++i) {
    if (edit_.replaced[i].before == source) source = edit_.replaced[i].after;
  }
  if (needsIdentity(model_, value, source)) {
    static const Op identity("Identity");
    addNode({.op = identity,
             .graph = model_[value].graph,
             .order = order,
             .inputs = {source},
             .outputs = {value},
             .madeBy = edit_.rule});
    edit_.replaced.push_back({value, value});
  } else if (model_[value].outputCount > 0) {
    const NodeId producer = model_[source].producer;
    record(change::Output{producer, model_[source].slot, value});
    moveUses(source, value);
    moveUsersAfter(producer);
    for (Replaced& earlier : edit_.replaced) {
      if (earlier.after == source) earlier.after = value;
    }
    edit_.replaced.push_back({value, value});
    edit_.replaced.push_back({source, value});
  } else {
    moveUses(value, source);
    edit_.replaced.push_back({value, source});
  }
}

void Transaction::moveUses(ValueId from, ValueId to) {
  while (!model_[from].uses.empty()) {
    const Use use = model_[from].uses.back();
    setInput(use.node, use.slot, to);
  }
}

void Transaction::setInput(NodeId node, uint32_t slot, ValueId value) {
  record(change::Input{node, slot, value});
  const NodeId producer = model_[value].producer;
  if (!producer) return;
  const NodeId user = model_.ancestorIn(model_[producer].graph, node);
  if (user && model_[user].order <= model_[producer].order) {
    record(change::Order{user, model_[producer].order + 1});
    moveUsersAfter(user);
  }
}

void Transaction::moveUsersAfter(NodeId producer) {
  // Taking nodes in their old order lets each one move only after all that it reads from have moved.
  using Entry = std::pair<int64_t, NodeId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> moved;
  const auto push = [&](const Node& from) {
    for (const ValueId output : from.outputs) {
      if (!output) continue;
      for (const Use& use : model_[output].uses) {
        const NodeId user = model_.ancestorIn(from.graph, use.node);
        if (!user || model_[user].order > from.order) continue;
        moved.emplace(model_[user].order, user);
        record(change::Order{user, from.order + 1});
      }
    }
  };
  push(model_[producer]);
  while (!moved.empty()) {
    const NodeId next = moved.top().second;
    moved.pop();
    push(model_[next]);
  }
}

void Transaction::setFacts(ValueId value, Facts facts) {
  record(change::ValueFacts{value, std::make_unique<Facts>(std::move(facts))});
}

void Transaction::setOpset(GraphId graph, const std::string& domain, int version) {
  // A function may import another version of the standard domain than the model does.
  const GraphId own = model_.rootOf(graph);
  for (const GraphId root : {own, Model::mainGraph}) {
    if (root != own && model_.opset(root, domain) > 0) continue;
    std::vector<OpsetImport> opsets = model_[root].opsets;
    const auto found = std::ranges::find_if(opsets, [&](const OpsetImport& import) {
      return import.domain == domain || (domain.empty() && import.domain == "ai.onnx");
    });
    if (found == opsets.end()) {
      opsets.push_back({domain, version});
    } else if (std::exchange(found->version, version) == version) {
      continue;
    }
    record(change::Opsets{root, std::move(opsets)});
  }
}

void Transaction::raiseIrVersion(int64_t version) {
  if (version > model_.irVersion) setIrVersion(version);
}

void Transaction::declare(ValueId value, bool isInput, std::shared_ptr<const Type> type) {
  record(change::Declared{value, isInput, std::move(type)});
}

void Transaction::setDeclarations(GraphId graph, change::Declarations::List list, std::vector<Declaration> items) {
  record(change::Declarations{graph, list, std::move(items)});
}

void Transaction::removeInitializer(ValueId value) { record(change::Initializer{value, nullptr}); }

ValueId Transaction::rename(ValueId value, const std::string& name) {
  using enum change::Declarations::List;
  const Value& old = model_[value];
  GRAFT_ASSERT(!old.isOpaque && !old.isPinned);
  const ValueId id = model_.create(Value{.graph = old.graph, .name = name, .facts = old.facts});
  record(change::NameTaken{Model::nameHash(name), true});
  declare(id, old.isInput, old.declared);
  if (old.producer) record(change::Output{old.producer, old.slot, id});
  if (old.initializer) {
    record(change::Initializer{id, old.initializer});
    removeInitializer(value);
  }
  declare(value, false, old.declared);
  moveUses(value, id);
  for (const GraphId graph : model_.graphs()) {
    for (const auto list : {Inputs, Outputs, ValueInfo}) {
      const std::vector<Declaration>& listed = model_[graph].*change::Declarations::memberOf(list);
      if (std::ranges::find(listed, value, &Declaration::value) == listed.end()) continue;
      std::vector<Declaration> items = listed;
      for (Declaration& item : items) item.value = item.value == value ? id : item.value;
      setDeclarations(graph, list, std::move(items));
    }
  }
  edit_.replaced.push_back({value, id});
  return id;
}

void Transaction::removeUnused(std::vector<ValueId> values) {
  while (!values.empty()) {
    const ValueId id = values.back();
    values.pop_back();
    if (!id || model_[id].isUsed() || !model_[model_[id].graph].alive) continue;
    const Value& value = model_[id];
    if (value.initializer && !value.isInput) record(change::Initializer{id, nullptr});
    if (!value.producer) continue;
    const auto used = [&](ValueId output) { return output && model_[output].isUsed(); };
    if (std::ranges::any_of(model_[value.producer].outputs, used)) continue;
    append(values, model_[value.producer].inputs);
    append(values, capturedBy(model_, value.producer));
    removeNode(value.producer);
  }
}

void Transaction::removeUnusedInputs() {
  std::vector<ValueId> read;
  for (const NodeId removed : edit_.removed) append(read, model_[removed].inputs);
  removeUnused(std::move(read));
}

GraphId Transaction::addGraph(Graph graph) { return model_.create(std::move(graph)); }

void Transaction::addGraphInput(GraphId graph, Declaration input) {
  model_.mutate(input.value).isInput = true;
  model_.mutate(graph).inputs.push_back(std::move(input));
}

void Transaction::finishGraph(GraphId graph, std::vector<Declaration> outputs) {
  model_.mutate(graph).outputs = std::move(outputs);
  record(change::GraphAlive{graph, true});
}

}  // namespace graft
