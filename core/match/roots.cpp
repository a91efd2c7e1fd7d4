#include "core/match/roots.h"

#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/match/closeness.h"

namespace graft {
namespace {

std::vector<NodeId> nodesWith(const Model& model, const std::vector<Op>& ops) {
  std::vector<NodeId> nodes;
  if (contains(ops, Op::any())) {
    nodes = model.nodes();
    std::erase_if(nodes, [&](NodeId id) { return !admits(ops, model[id].op); });
    return nodes;
  }
  for (const Op op : ops)
    std::ranges::copy_if(model.everWith(op), std::back_inserter(nodes), [&](NodeId id) { return model[id].alive; });
  return nodes;
}

size_t frequency(const Model& model, const std::vector<Op>& ops) {
  size_t count = 0;
  for (const Op op : ops) count += op == Op::any() ? model.nodeCount() : model.everWith(op).size();
  return count;
}

ptrdiff_t absentLandmarks(const Model& model, const Rule& rule) {
  return std::ranges::count_if(rule.landmarks,
                               [&](const Landmark& landmark) { return frequency(model, landmark.ops) == 0; });
}

/// `nodes`, and those up to `depth` steps away that `passes` accepts: towards consumers, and on request producers.
template <class Test>
std::vector<NodeId> spread(const Model& model, std::vector<NodeId> nodes, int depth, bool alsoUpwards, Test passes) {
  sortUnique(nodes);
  if (depth <= 0) return nodes;
  absl::flat_hash_set<NodeId> seen(nodes.begin(), nodes.end());
  absl::flat_hash_set<ValueId> seenInputs;
  for (size_t begin = 0, end = nodes.size(); depth-- > 0 && begin < end; begin = std::exchange(end, nodes.size())) {
    for (size_t i = begin; i < end; ++i) {
      const Node& node = model[nodes[i]];
      const auto visit = [&](NodeId other) {
        if (other && model[other].graph == node.graph && passes(model[other].op) && seen.insert(other).second)
          nodes.push_back(other);
      };
      const auto visitUsers = [&](ValueId value) {
        for (const Use& use : model[value].uses) visit(use.node);
      };
      for (const ValueId output : node.outputs) {
        if (output) visitUsers(output);
      }
      for (const ValueId input : alsoUpwards ? std::span(node.inputs) : std::span<const ValueId>()) {
        if (!input || model[input].constant || !seenInputs.insert(input).second) continue;
        visit(model[input].producer);
        visitUsers(input);
      }
    }
  }
  return nodes;
}

std::vector<NodeId> onlyRoots(const Model& model, const Rule& rule, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return !admits(rule.root().rootOps, model[id].op); });
  model.sortNodes(nodes);
  return nodes;
}

std::vector<Landmark> rarestFirst(const Model& model, const Rule& rule) {
  std::vector<Landmark> landmarks = rule.landmarks;
  std::ranges::stable_sort(landmarks, {}, [&](const Landmark& landmark) { return frequency(model, landmark.ops); });
  return landmarks;
}

/// How far above the root of a near miss a landmark may stand.
int reachOf(const Rule& rule, const Landmark& landmark) {
  if (landmark.depth == 0) return 0;
  // The short way to it may be a wrong operand.
  const auto isReadTwice = [](const Slot& slot) { return slot.reads > 1 && !slot.definitions.empty(); };
  const bool mayBeFurther = mayHaveSlips(rule.span) && std::ranges::any_of(rule.slots, isReadTwice);
  return (mayBeFurther ? rule.depth - 1 : landmark.depth) + differenceBudget(rule);
}

bool anyOperator(Op /*op*/) { return true; }

}  // namespace

std::vector<NodeId> possibleRoots(const Model& model, const Rule& rule) {
  // Walking down from a landmark costs more for each node than a failed attempt at a root does.
  constexpr size_t walkCost = 4;
  const std::vector<Landmark> landmarks = rarestFirst(model, rule);
  if (landmarks.empty() || frequency(model, landmarks[0].ops) * walkCost >= frequency(model, rule.root().rootOps)) {
    return onlyRoots(model, rule, nodesWith(model, rule.root().rootOps));
  }
  const auto named = [&](Op op) { return admits(rule.ops, op); };
  return onlyRoots(model, rule, spread(model, nodesWith(model, landmarks[0].ops), landmarks[0].depth, false, named));
}

std::vector<NodeId> possibleRootsNear(const Model& model, const Rule& rule, std::vector<NodeId> touched) {
  const auto named = [&](Op op) { return admits(rule.ops, op); };
  return onlyRoots(model, rule, spread(model, std::move(touched), rule.depth - 1, false, named));
}

bool mayHaveMatches(const Model& model, const Rule& rule) { return absentLandmarks(model, rule) == 0; }

std::vector<NodeId> everyRoot(const Model& model, const Rule& rule) {
  std::vector<NodeId> roots = nodesWith(model, rule.root().rootOps);
  sortUnique(roots);
  return roots;
}

std::vector<NodeId> rootsAround(const Model& model, const Rule& rule, NodeId node) {
  return spread(model, {node}, rule.depth + 1, rule.steps.size() > 1, anyOperator);
}

bool mayHaveNearMisses(const Model& model, const Rule& rule) {
  return !rule.quiet && absentLandmarks(model, rule) <= operatorBudget(rule);
}

bool mayBeNearRoot(const Rule& rule, const Node& node) {
  return operatorBudget(rule) == 0 ? admits(rule.root().rootOps, node.op) : !node.isConstant();
}

// Up to k nodes of a near miss may have another operator, so one of any k + 1 is there as the rule has it.
std::vector<NodeId> nearRoots(const Model& model, const Rule& rule) {
  if (!mayHaveNearMisses(model, rule)) return {};
  const size_t changes = operatorBudget(rule);
  std::vector<Landmark> landmarks = rarestFirst(model, rule);
  // Around a common operator, nearly every node would be reached anyway.
  constexpr size_t commonShare = 64;
  std::vector<NodeId> roots;
  if (changes == 0) {
    roots = nodesWith(model, rule.root().rootOps);
  } else if (landmarks.size() <= changes ||
             frequency(model, landmarks[changes].ops) * commonShare > model.nodeCount()) {
    for (uint32_t i = 0; i < model.nodeCapacity(); ++i) {
      if (model[NodeId{i}].alive && !model[NodeId{i}].isConstant()) roots.push_back({i});
    }
    return roots;
  } else {
    for (const Landmark& landmark : std::span(landmarks).first(changes + 1))
      append(roots, spread(model, nodesWith(model, landmark.ops), reachOf(rule, landmark), false, anyOperator));
  }
  sortUnique(roots);
  std::erase_if(roots, [&](NodeId id) { return !mayBeNearRoot(rule, model[id]); });
  return roots;
}

bool hasEnoughLandmarks(const Model& model, const Rule& rule, std::span<const Upstream> nodes) {
  const auto isMissing = [&](const Landmark& landmark) {
    return std::ranges::none_of(nodes, [&](const Upstream& item) {
      return item.depth <= reachOf(rule, landmark) && admits(landmark.ops, model[item.node].op);
    });
  };
  return std::ranges::count_if(rule.landmarks, isMissing) <= operatorBudget(rule);
}

}  // namespace graft
