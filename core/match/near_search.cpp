#include "core/match/near_search.h"

#include "core/base/algorithm.h"
#include "core/match/closeness.h"
#include "core/match/roots.h"

namespace graft {

NearSearch::Result NearSearch::at(NodeId root) {
  for (size_t level = 0; surroundings_ && level < known_.size(); ++level) {
    if (known_[level].empty()) continue;
    const auto found = known_[level].find(surroundings_->of(root, level));
    if (found != known_[level].end()) return moved(found->second, root);
  }
  Outcome outcome = search(root);
  Result result{outcome.candidate ? std::make_unique<Candidate>(*outcome.candidate) : nullptr, outcome.reach,
                outcome.gaveUp};
  const size_t level = std::ranges::lower_bound(Surroundings::reaches, outcome.reach) - Surroundings::reaches.begin();
  const bool canMove = !outcome.candidate || outcome.hops.size() + 1 == outcome.candidate->nodes.size();
  if (surroundings_ && level < known_.size() && canMove && lookout_.sawOnlyNearby())
    known_[level].emplace(surroundings_->of(root, level), std::move(outcome));
  return result;
}

NearSearch::Outcome NearSearch::search(NodeId root) {
  const std::optional<Attempt> attempt = matcher_.nearest(root, {.budget = differenceBudget(rule_)});
  Outcome outcome{.reach = std::min(matcher_.last().mostNodes, radiusOf(rule_)), .gaveUp = matcher_.last().gaveUp};
  if (!attempt || attempt->faults.empty()) return outcome;

  std::vector<NodeId> nodes = mapped(attempt->nodes, &MatchedNode::node);
  sortUnique(nodes);
  std::vector<Upstream> above{{root, 0}};
  std::vector<bool> reached(nodes.size());
  for (uint32_t i = 0; i < above.size(); ++i) {
    const std::vector<ValueId>& inputs = model_[above[i].node].inputs;
    for (uint32_t slot = 0; slot < inputs.size(); ++slot) {
      const NodeId producer = inputs[slot] ? model_[inputs[slot]].producer : NodeId();
      const size_t index = std::ranges::lower_bound(nodes, producer) - nodes.begin();
      if (index == nodes.size() || nodes[index] != producer || reached[index]) continue;
      reached[index] = true;
      above.push_back({producer, above[i].depth + 1});
      outcome.hops.push_back({i, slot});
    }
  }
  if (!hasEnoughLandmarks(model_, rule_, above)) return outcome;

  const Closeness closeness = closenessOf(model_, rule_, attempt->nodes, attempt->faults, attempt->agreements);
  const auto isStructural = [](const Fault& fault) { return fault.kind <= DifferenceKind::MissingNode; };
  auto candidate = std::make_shared<Candidate>();
  candidate->key = {
      {closeness.differences, closeness.fits() ? 0 : 1, closeness.penalty - closeness.support, -closeness.nodes},
      Position::of(model_, root)};
  candidate->nodes.assign(nodes.begin(), nodes.end());
  candidate->differsInStructure = std::ranges::any_of(attempt->faults, isStructural);
  candidate->route = std::make_shared<Route>(matcher_.last().route);
  outcome.candidate = std::move(candidate);
  return outcome;
}

NearSearch::Result NearSearch::moved(const Outcome& outcome, NodeId root) const {
  if (!outcome.candidate) return {nullptr, outcome.reach, outcome.gaveUp};
  auto candidate = std::make_unique<Candidate>(*outcome.candidate);
  candidate->key.root = Position::of(model_, root);
  candidate->nodes[0] = root;
  for (size_t i = 0; i < outcome.hops.size(); ++i) {
    const ValueId input = model_[candidate->nodes[outcome.hops[i].from]].input(outcome.hops[i].slot);
    if (!input || !model_[input].producer) return {};  // Two hashes were equal by chance.
    candidate->nodes[i + 1] = model_[input].producer;
  }
  std::ranges::sort(candidate->nodes);
  return {std::move(candidate), outcome.reach, outcome.gaveUp};
}

}  // namespace graft
