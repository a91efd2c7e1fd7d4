// Each followed branch gets one more output: a vector with a 1 at its own place, plus those of the nodes inside it.
#include "core/verify/branch_coverage.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

constexpr std::string_view prefix = "graft-branches/";

std::string nameOf(NodeId node) { return fmt::format("{}{}", prefix, node.index); }

std::vector<NodeId> controlNodesOf(const Model& model, GraphId graph) {
  std::vector<NodeId> nodes = model.everWith(Op("If"));
  append(nodes, model.everWith(Op("Loop")));
  std::erase_if(nodes,
                [&](NodeId id) { return !model[id].alive || model[id].graph != graph || model[id].bodies().empty(); });
  sortUnique(nodes);
  return nodes;
}

std::string vectorOf(const std::vector<double>& numbers, NodeBuilder& nodes) {
  return nodes.constant(Tensor::ofNumbers(DataType::Float, {std::ssize(numbers)}, numbers));
}

/// A Loop gives a vector for each trip, and perhaps none. These nodes make one of them.
void joinTrips(const std::string& trips, const std::string& to, int64_t length, NodeBuilder nodes) {
  const std::string none = vectorOf(std::vector<double>(length), nodes);
  const std::string flat = nodes.add("Reshape", {trips, nodes.list({-1})});
  const std::string all = nodes.add("Concat", {none, flat}, {Attribute::of("axis", int64_t{0})});
  nodes.reduce("ReduceMax", nodes.add("Reshape", {all, nodes.list({-1, length})}), {0}, false, to);
}

}  // namespace

BranchCoverage::BranchCoverage(const Model& model) {
  // The vectors take the square of this.
  constexpr size_t mostFollowed = 512;
  const auto addBranchesIn = [&](GraphId graph) {
    for (const NodeId id : controlNodesOf(model, graph)) {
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
    const std::vector<GraphId> bodies = model[id].bodies();
    return !bodies.empty() && placeOf(bodies[0]) < branches_.size();
  };
  options.instrument = [this, &model, isFollowed](NodeId id, Instrumented& written) {
    if (!isFollowed(id)) return;
    const bool loops = model[id].op.is("Loop");
    written.outputs.push_back(nameOf(id) + (loops ? "/trips" : ""));
    if (loops)
      joinTrips(written.outputs.back(), nameOf(id), std::ssize(branches_), {written.after, nameOf(id), model.opset()});
  };
  options.appendix = [this, &model, placeOf, isFollowed](GraphId graph) -> GraphAppendix {
    std::vector<NodeId> inner = controlNodesOf(model, graph);
    std::erase_if(inner, std::not_fn(isFollowed));
    std::vector<std::string> terms = mapped(inner, [](NodeId id) { return nameOf(id); });
    if (placeOf(graph) == branches_.size()) return {.outputs = std::move(terms)};
    std::vector<double> own(branches_.size());
    own[placeOf(graph)] = 1;
    GraphAppendix appendix;
    NodeBuilder nodes(appendix.nodes, fmt::format("{}graph{}", prefix, graph.index), model.opset());
    terms.push_back(vectorOf(own, nodes));
    appendix.outputs = {nodes.add("Sum", terms)};
    return appendix;
  };
}

void BranchCoverage::take(RunResult& run) {
  const auto isOurs = [](const NamedTensor& output) { return output.name.starts_with(prefix); };
  if (branches_.empty()) return;
  for (const NamedTensor& output : run.outputs) {
    for (int64_t i = 0; isOurs(output) && i < std::min(output.tensor->count(), std::ssize(branches_)); ++i)
      branches_[i].ran |= output.tensor->number(i) > 0;
  }
  hasReports_ |= std::erase_if(run.outputs, isOurs) > 0;
}

bool BranchCoverage::ran(GraphId branch) const {
  const auto found = std::ranges::find(branches_, branch, &Branch::graph);
  return found != branches_.end() && found->ran;
}

std::vector<GraphId> BranchCoverage::missed(const Model& model) const {
  std::vector<GraphId> graphs;
  for (const Branch& branch : branches_) {
    const Node& owner = model[model[branch.graph].owner];
    const Value* condition = owner.op.is("If") && owner.input(0) ? &model[owner.input(0)] : nullptr;
    const bool isFixed =
        condition && (condition->constant || (condition->facts.elements && knownSizes(*condition->facts.elements)));
    if (!branch.ran && !isFixed && (owner.graph == Model::mainGraph ? hasReports_ : ran(owner.graph)))
      graphs.push_back(branch.graph);
  }
  return graphs;
}

}  // namespace graft
