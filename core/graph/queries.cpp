#include "core/graph/queries.h"

#include <array>
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/read_set.h"

namespace graft {

const std::string& labelOf(const Model& model, NodeId node) {
  const ValueId output = firstOutput(model[node]);
  return output ? model[output].name : model[node].name;
}

std::string scopeOf(const Model& model, GraphId graph) {
  const Graph& inner = model[graph];
  if (inner.isFunction) return inner.function.name() + (inner.overload.empty() ? "" : ":" + inner.overload);
  if (!inner.owner) return {};
  const std::string outer = scopeOf(model, model.parentOf(graph));
  return outer + (outer.empty() ? "" : "/") + labelOf(model, inner.owner) + "/" + inner.ownerAttribute;
}

GraphId branchNamed(const Node& node, std::string_view attribute) {
  const Attribute* found = node.attribute(attribute);
  const GraphId* graph = found ? found->get<GraphId>() : nullptr;
  return graph ? *graph : GraphId();
}

std::vector<NodeId> nodesInside(const Model& model, NodeId node) {
  std::vector<NodeId> result;
  const auto enter = [&](NodeId owner) {
    for (const GraphId body : bodiesOf(model, owner)) append(result, model.nodesOf(body));
  };
  enter(node);
  for (size_t next = 0; next < result.size(); ++next) enter(result[next]);  // NOLINT(modernize-loop-convert): it grows.
  return result;
}

std::vector<ValueId> capturedBy(const Model& model, NodeId node) {
  std::vector<GraphId> inner = bodiesOf(model, node);
  if (inner.empty()) return {};
  std::vector<ValueId> read;
  for (const NodeId id : nodesInside(model, node)) {
    append(read, model[id].inputs);
    append(inner, model[id].bodies());
  }
  for (const GraphId body : inner) append(read, mapped(model[body].outputs, &Declaration::value));
  sortUnique(read);
  std::erase_if(read, [&](ValueId value) { return !value || contains(inner, model[value].graph); });
  return read;
}

std::vector<ValueId> readBy(const Model& model, NodeId node) {
  std::vector<ValueId> read = model[node].inputs;
  std::erase(read, ValueId());
  append(read, capturedBy(model, node));
  return read;
}

std::vector<NodeId> usersOf(const Model& model, ValueId value) {
  std::vector<NodeId> users = mapped(model[value].uses, &Use::node);
  sortUnique(users);
  model.sortNodes(users);
  return users;
}

bool sameValue(const Model& model, ValueId a, ValueId b) {
  return a == b || (a && b && model[a].constant && model[b].constant && model[a].constant->sameAs(*model[b].constant));
}

bool dependsOn(const Model& model, ValueId value, std::span<const ValueId> sources) {
  if (sources.empty()) return false;
  const GraphId graph = model[sources[0]].graph;
  int64_t earliest = INT64_MAX;
  for (const ValueId source : sources) {
    earliest = std::min(earliest, model[source].producer ? model[model[source].producer].order : INT64_MIN);
  }
  std::vector<ValueId> pending{value};
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const ValueId next = pending.back();
    pending.pop_back();
    if (contains(sources, next)) return true;
    const NodeId producer = model[next].producer;
    if (!producer || model[producer].graph != graph || model[producer].order <= earliest) continue;
    ReadSet::noteNode(producer);
    if (seen.insert(producer).second) append(pending, readBy(model, producer));
  }
  return false;
}

NodeId findNode(const Model& model, const std::string& name, const std::string& scope) {
  std::array<std::vector<NodeId>, 3> candidates;
  std::vector<std::string> labels;
  for (const GraphId graph : model.graphs()) {
    const std::string own = scopeOf(model, graph);
    if (!scope.empty() && own != scope) continue;
    const bool prefixed = !own.empty() && (name.starts_with(own + "/") || name.starts_with(own + ":"));
    const auto fits = [&](const std::string& text) {
      return text == name || (prefixed && text == name.substr(own.size() + 1));
    };
    const auto named = [&](ValueId value) { return value && fits(model[value].name); };
    std::array<NodeId, 3> first;
    for (const NodeId id : model.nodesOf(graph)) {
      const Node& node = model[id];
      const std::array hits{!node.isConstant() && std::ranges::any_of(node.outputs, named), fits(node.name),
                            std::ranges::any_of(node.inputs, named)};
      for (size_t i = 0; i < hits.size(); ++i) first[i] = hits[i] && !first[i] ? id : first[i];
      labels.push_back(labelOf(model, id));
    }
    for (size_t i = 0; i < first.size(); ++i) {
      if (first[i]) candidates[i].push_back(first[i]);
    }
  }
  for (const std::vector<NodeId>& found : candidates) {
    if (found.size() == 1 || (!found.empty() && model[found[0]].graph == Model::mainGraph)) return found[0];
    if (found.empty()) continue;
    const auto qualified = [&](NodeId id) { return fmt::format("`{}/{}`", scopeOf(model, model[id].graph), name); };
    fail("`{}` is in several scopes; name one of {}", name, joinWords(mapped(found, qualified), "or"));
  }
  fail("the model has no node or value `{}`{}{}", name, scope.empty() ? "" : " in " + scope, suggestion(name, labels));
}

void requireWhole(const Model& model) {
  if (!model.faults.empty()) fail("{}", model.faults[0].message);
}

uint64_t weightBytes(const Model& model) { return model.weightBytes(); }

}  // namespace graft
