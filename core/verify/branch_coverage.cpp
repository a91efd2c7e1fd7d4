// Each followed branch gets one more output: a vector with a 1 at its own place, plus those of the If nodes inside it.
#include "core/verify/branch_coverage.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

constexpr std::string_view prefix = "graft-branches/";

std::string nameOf(NodeId node) { return fmt::format("{}{}", prefix, node.index); }

std::vector<NodeId> ifNodesOf(const Model& model, GraphId graph) {
  std::vector<NodeId> nodes = model.everWith(Op("If"));
  std::erase_if(nodes, [&](NodeId id) { return !model[id].alive || model[id].graph != graph; });
  sortUnique(nodes);
  return nodes;
}

std::vector<NodeId> operatorsOf(const Model& model, GraphId graph) {
  std::vector<NodeId> nodes = model.nodesOf(graph);
  std::erase_if(nodes, [&](NodeId id) { return model[id].isConstant(); });
  return nodes;
}

bool areTwins(const Model& a, GraphId ours, const Model& b, GraphId theirs);

/// A body's own values are known by where they come from, and outer ones by their names.
bool areTwins(const Model& a, GraphId ours, ValueId x, const Model& b, GraphId theirs, ValueId y) {
  if (!x || !y) return !x && !y;
  if (a[x].constant || b[y].constant) return a[x].constant && b[y].constant && a[x].constant->sameAs(*b[y].constant);
  if (a[x].graph != ours || b[y].graph != theirs || !a[x].producer || !b[y].producer) return a[x].name == b[y].name;
  const auto placeOf = [](const Model& model, const Value& value) {
    const std::vector<NodeId> nodes = operatorsOf(model, value.graph);
    return std::pair(std::ranges::find(nodes, value.producer) - nodes.begin(), value.slot);
  };
  return a[x].name == b[y].name || placeOf(a, a[x]) == placeOf(b, b[y]);
}

bool areTwins(const Model& a, const Attribute& x, const Model& b, const Attribute* y) {
  if (!y) return false;
  if (const auto* tensor = x.get<TensorPtr>()) return y->get<TensorPtr>() && (*tensor)->sameAs(**y->get<TensorPtr>());
  if (x.graphs().empty()) return x.content == y->content;
  return std::ranges::equal(x.graphs(), y->graphs(), [&](GraphId p, GraphId q) { return areTwins(a, p, b, q); });
}

bool areTwins(const Model& a, GraphId ours, const Model& b, GraphId theirs) {
  const auto sameValue = [&](ValueId x, ValueId y) { return areTwins(a, ours, x, b, theirs, y); };
  const auto sameNode = [&](NodeId p, NodeId q) {
    const auto isShared = [&](const Attribute& x) { return areTwins(a, x, b, b[q].attribute(x.name)); };
    return a[p].op == b[q].op && a[p].attributes.size() == b[q].attributes.size() &&
           std::ranges::equal(a[p].inputs, b[q].inputs, sameValue) && std::ranges::all_of(a[p].attributes, isShared);
  };
  return std::ranges::equal(operatorsOf(a, ours), operatorsOf(b, theirs), sameNode) &&
         std::ranges::equal(a[ours].outputs, b[theirs].outputs, sameValue, &Declaration::value, &Declaration::value);
}

}  // namespace

BranchCoverage::BranchCoverage(const Model& model) {
  // The vectors take the square of this.
  constexpr size_t mostFollowed = 512;
  const auto addBranchesIn = [&](GraphId graph) {
    for (const NodeId id : ifNodesOf(model, graph)) {
      if (branches_.size() >= mostFollowed) return;
      for (const GraphId body : model[id].bodies()) branches_.push_back({body});
    }
  };
  addBranchesIn(Model::mainGraph);
  for (size_t i = 0; i < branches_.size(); ++i) addBranchesIn(branches_[i].graph);  // NOLINT(modernize-loop-convert)
}

void BranchCoverage::instrument(const Model& model, EncodeOptions& options) const {
  if (branches_.empty()) return;
  const auto placeOf = [this](GraphId graph) {
    return static_cast<size_t>(std::ranges::find(branches_, graph, &Branch::graph) - branches_.begin());
  };
  const auto isFollowed = [this, &model, placeOf](NodeId id) {
    return model[id].op.is("If") && placeOf(branchNamed(model[id], "then_branch")) < branches_.size();
  };
  options.instrument = [isFollowed](NodeId id, Instrumented& written) {
    if (isFollowed(id)) written.outputs.push_back(nameOf(id));
  };
  options.appendix = [this, &model, placeOf, isFollowed](GraphId graph) -> GraphAppendix {
    std::vector<NodeId> inner = ifNodesOf(model, graph);
    std::erase_if(inner, std::not_fn(isFollowed));
    std::vector<std::string> terms = mapped(inner, [](NodeId id) { return nameOf(id); });
    if (placeOf(graph) == branches_.size()) return {.outputs = std::move(terms)};
    std::vector<double> own(branches_.size());
    own[placeOf(graph)] = 1;
    const std::string sum = fmt::format("{}graph{}", prefix, graph.index);
    terms.push_back(sum + "/own");
    const Attribute value = Attribute::of("value", Tensor::ofNumbers(DataType::Float, {std::ssize(own)}, own));
    return {{{Op("Constant"), {}, {terms.back()}, {value}}, {Op("Sum"), terms, {sum}}}, {sum}};
  };
}

void BranchCoverage::take(RunResult& run) {
  const auto isOurs = [](const NamedTensor& output) { return output.name.starts_with(prefix); };
  if (branches_.empty()) return;
  for (const NamedTensor& output : run.outputs) {
    for (int64_t i = 0; isOurs(output) && i < std::min(output.tensor->count(), std::ssize(branches_)); ++i)
      branches_[i].ran |= output.tensor->number(i) > 0;
  }
  std::erase_if(run.outputs, isOurs);
}

bool BranchCoverage::ran(GraphId branch) const {
  const auto found = std::ranges::find(branches_, branch, &Branch::graph);
  return found != branches_.end() && found->ran;
}

std::vector<GraphId> BranchCoverage::missed(const Model& model) const {
  std::vector<GraphId> graphs;
  for (const Branch& branch : branches_) {
    const Node& owner = model[model[branch.graph].owner];
    const Value& condition = model[owner.inputs[0]];
    const bool isFixed = condition.constant || (condition.facts.elements && knownSizes(*condition.facts.elements));
    if (!branch.ran && !isFixed && std::ranges::any_of(owner.bodies(), [&](GraphId body) { return ran(body); }))
      graphs.push_back(branch.graph);
  }
  return graphs;
}

bool hasTwinIn(const Model& other, const Model& model, GraphId body) {
  return std::ranges::any_of(other.graphs(),
                             [&](GraphId id) { return other[id].owner && areTwins(model, body, other, id); });
}

}  // namespace graft
