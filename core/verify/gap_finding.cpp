#include "core/verify/gap_finding.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/graph/queries.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

using ValuesByName = std::unordered_map<std::string, ValueId>;

/// Also adds the names of their operators.
std::unordered_set<NodeId> obstructedNodes(const Model& model, UnknownOperators& unknown,
                                           std::vector<std::string>& names) {
  std::unordered_set<NodeId> nodes;
  for (const NodeId outer : model.nodesOf(Model::mainGraph)) {
    for (const NodeId id : nodesRunBy(model, outer)) {
      const std::optional<Op> op = unknown.obstacleAt(model, id);
      if (!op) continue;
      nodes.insert(outer);
      addOnce(names, op->name());
    }
  }
  return nodes;
}

std::vector<ValueId> bordersIn(const ValuesByName& original, const Model& other, const Gaps& gaps) {
  const Borders borders(other, gaps, [&](const std::string& name) { return original.contains(name); });
  std::vector<ValueId> values = mapped(borders.fed, [&](const std::string& name) { return original.at(name); });
  for (const auto& [value, name] : borders.compared) values.push_back(original.at(name));
  sortUnique(values);
  return values;
}

/// The nodes that an edit has made, or given another input or output.
std::vector<NodeId> nodesChangedBy(const Edit& edit) {
  std::vector<NodeId> nodes = edit.added;
  for (const Change& item : edit.changes) {
    if (const auto* input = std::get_if<change::Input>(&item)) nodes.push_back(input->node);
    if (const auto* output = std::get_if<change::Output>(&item)) nodes.push_back(output->node);
  }
  return nodes;
}

/// Whether they are the same call, but for the values of the inputs that are computed.
bool areTwins(const Model& first, const Node& a, const Model& second, const Node& b) {
  const auto sameInput = [&](ValueId x, ValueId y) {
    if (!x || !y) return !x && !y;
    const TensorPtr& ours = first[x].constant ? first[x].constant : first[x].initializer;
    const TensorPtr& theirs = second[y].constant ? second[y].constant : second[y].initializer;
    if (ours) return theirs && ours->sameAs(*theirs);
    return !theirs || (second[y].constant && theirs->count() <= Borders::largestConstant);
  };
  const auto sameOutput = [&](ValueId x, ValueId y) { return x && y ? first[x].name == second[y].name : !x && !y; };
  const auto isShared = [&](const Attribute& item) {
    return b.attribute(item.name) && b.attribute(item.name)->sameValueAs(item);
  };
  return a.op == b.op && a.overload.text() == b.overload.text() && a.bodies().empty() && !first.calleeOf(a) &&
         !second.calleeOf(b) && first.opset(a.graph, a.op.domain()) == second.opset(b.graph, b.op.domain()) &&
         a.attributes.size() == b.attributes.size() && std::ranges::all_of(a.attributes, isShared) &&
         std::ranges::equal(a.inputs, b.inputs, sameInput) && std::ranges::equal(a.outputs, b.outputs, sameOutput);
}

}  // namespace

GapsOfEdits::GapsOfEdits(Model& model, std::span<Edit* const> edits, const Checker& checker)
    : model_(model), edits_(edits), unknown_(checker), mayHaveAny_(mayHaveUnknownOperators(model)) {
  if (!mayHaveAny_) return;
  Timeline timeline(model, edits);
  timeline.goTo(0);
  original_.gaps.nodes = obstructedNodes(model, unknown_, operators_);
  const ValuesByName values = valuesOfARun(model);
  std::unordered_multimap<NodeId, const Edit*> changers;
  for (size_t i = 0; i < edits.size(); ++i) {
    throwIfStopped(checker.stop);
    const Edit& edit = *edits[i];
    // One without a site keeps what each node means, and one that replaces nothing has no results.
    const bool counts = !edit.matched.empty() && !edit.replaced.empty();
    const bool metOne = counts && (hasObstacle(edit.matched, i) || hasObstacle(edit.removed, i));
    timeline.goTo(i + 1);
    if (metOne || (counts && hasObstacle(edit.added, i))) {
      hideResultsOf(i);
      for (const NodeId id : edit.removed) {
        for (auto [next, end] = changers.equal_range(id); next != end; ++next) hidden_.insert(next->second);
      }
    }
    for (const NodeId id : nodesChangedBy(edit)) changers.emplace(id, &edit);
  }
  obstructedNodes(model, unknown_, operators_);
  if (operators_.empty() && !hiddenSince_.empty()) operators_ = {"an operator between two rewrites"};
  original_.borders = bordersIn(values, model, after(edits.size()));
}

bool GapsOfEdits::isHidden(NodeId node, size_t count) const {
  return std::ranges::any_of(model_[node].outputs, [&](ValueId output) {
    const auto found = hiddenSince_.find(output);
    return found != hiddenSince_.end() && found->second < count;
  });
}

bool GapsOfEdits::hasObstacle(const std::vector<NodeId>& nodes, size_t count) {
  return std::ranges::any_of(nodes, [&](NodeId outer) {
    return std::ranges::any_of(nodesRunBy(model_, outer),
                               [&](NodeId id) { return isHidden(id, count) || unknown_.obstacleAt(model_, id); });
  });
}

void GapsOfEdits::hideResultsOf(size_t index) {
  const Edit& edit = *edits_[index];
  hidden_.insert(&edit);
  obstructed_.insert(&edit);
  std::vector<NodeId> nodes = nodesChangedBy(edit);
  // A constant cannot be fed.
  for (const Replaced& pair : edit.replaced) {
    if (model_[pair.after].constant) append(nodes, mapped(model_[pair.after].uses, &Use::node));
  }
  for (const NodeId id : nodes) {
    for (const ValueId output : model_[id].outputs) {
      if (output) hiddenSince_.try_emplace(output, index);
    }
  }
}

Gaps GapsOfEdits::after(size_t count) {
  Gaps gaps;
  if (!mayHaveAny_) return gaps;
  for (const NodeId id : model_.nodesOf(Model::mainGraph)) {
    if (hasObstacle({id}, count)) gaps.nodes.insert(id);
  }
  for (const Edit* edit : gaps.nodes.empty() ? edits_.first(0) : edits_.first(count)) {
    for (const auto& [before, after] : edit->replaced) {
      if (before == after || obstructed_.contains(edit)) continue;
      gaps.formerNames.emplace(after, model_[before].name);
      while (auto older = gaps.formerNames.extract(before)) gaps.formerNames.emplace(after, std::move(older.mapped()));
    }
  }
  return gaps;
}

GapsOfFiles::GapsOfFiles(const Model& first, const Model& second, const Checker& checker) {
  if (!mayHaveUnknownOperators(first) && !mayHaveUnknownOperators(second)) return;
  UnknownOperators unknown(checker);
  original.gaps.nodes = obstructedNodes(first, unknown, operators);
  other.nodes = obstructedNodes(second, unknown, operators);
  const ValuesByName theirs = valuesOfARun(second);
  const auto noteUnshared = [&](const Model& model, NodeId id) {
    const auto isUsed = [&](ValueId output) { return output && model[output].isUsed(); };
    if (!unshared.empty() || (firstOutput(model[id]) && std::ranges::none_of(model[id].outputs, isUsed))) return;
    unshared = fmt::format("the {} `{}` {}", model[id].op.name(), labelOf(model, id),
                           nodesRunBy(model, id).size() > 1 ? "holds an operator that cannot be run"
                                                            : "cannot be run, and the models do not share it");
  };
  std::unordered_set<NodeId> twins;
  for (const NodeId id : first.nodesOf(Model::mainGraph)) {
    if (!original.gaps.nodes.contains(id)) continue;
    NodeId twin;
    for (const ValueId output : first[id].outputs) {
      if (!output || !first[output].isUsed()) continue;
      const auto found = theirs.find(first[output].name);
      twin = found == theirs.end() ? NodeId() : second[found->second].producer;
      canBeFed &= static_cast<bool>(twin);
      if (twin) other.nodes.insert(twin);
    }
    if (!twin || !areTwins(first, first[id], second, second[twin])) {
      noteUnshared(first, id);
      continue;
    }
    twins.insert(twin);
    for (size_t slot = 0; slot < first[id].inputs.size(); ++slot) {
      if (!first[id].inputs[slot]) continue;
      const Value& ours = first[first[id].inputs[slot]];
      const ValueId counterpart = second[twin].inputs[slot];
      other.formerNames.emplace(counterpart, ours.name);
      const bool isGiven = (ours.isInput || original.gaps.makes(ours)) && second[counterpart].name == ours.name;
      if (!isGiven && !ours.constant && !ours.initializer) inputs.push_back(ours.name);
    }
  }
  for (const NodeId id : second.nodesOf(Model::mainGraph)) {
    if (other.nodes.contains(id) && !twins.contains(id)) noteUnshared(second, id);
  }
  original.borders = bordersIn(valuesOfARun(first), second, other);
}

}  // namespace graft
