#include "core/sites/root_search.h"

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/match/closeness.h"
#include "core/match/roots.h"

namespace graft {

template <class Outcome>
const Outcome* RootSearch::recall(const Known<Outcome>& known, NodeId root) const {
  for (size_t level = 0; level < known.size(); ++level) {
    if (known[level].empty()) continue;
    const auto found = known[level].find(classes_->of(root, level));
    if (found != known[level].end()) return &found->second;
  }
  return nullptr;
}

template <class Outcome>
void RootSearch::remember(Known<Outcome>& known, NodeId root, Outcome outcome) const {
  const size_t level = std::ranges::lower_bound(ContextClasses::reaches, lastReach()) - ContextClasses::reaches.begin();
  if (classes_ && level < classes_->sharedLevels() && reads_.sawOnlyNearby())
    known[level][classes_->of(root, level)] = std::move(outcome);
}

int RootSearch::lastReach() const { return std::min(matcher_.last().mostNodes, radiusOf(rule_)); }

RootSearch::Result RootSearch::matchesAt(NodeId root) {
  if (const MatchOutcome* known = recall(matches_, root)) return moved(*known, root);
  const std::vector<Attempt> found = matcher_.matches(root);
  steps_ += matcher_.last().steps;
  Result result{.gaveUp = matcher_.last().gaveUp};
  for (const Attempt& match : found)
    result.candidates.push_back(candidateOf(match, static_cast<int32_t>(&match - found.data())));
  // What the prefilter rules out takes no step, and is as quickly ruled out again.
  if (!classes_ || rule_.steps.size() > 1 || matcher_.last().steps == 0) return result;
  MatchOutcome outcome{.gaveUp = result.gaveUp};
  if (!found.empty()) {
    const std::vector<MatchedNode>& nodes = found[0].nodes;
    if (nodes.size() >= ReadSet::hubUsers) return result;
    outcome.route = matcher_.last().route;
    outcome.removed = mapped(found[0].removed, [&](NodeId node) -> size_t {
      return std::ranges::find(nodes, node, &MatchedNode::node) - nodes.begin();
    });
  }
  remember(matches_, root, std::move(outcome));
  return result;
}

std::unique_ptr<Candidate> RootSearch::candidateOf(const Attempt& match, int32_t ordinal) const {
  auto candidate = std::make_unique<Candidate>();
  candidate->key = {.root = Position::of(model_, match.root), .ordinal = ordinal};
  candidate->site = std::make_shared<ListedSite>(describe(model_, match), candidate->key);
  candidate->nodes.assign(candidate->site->nodes.begin(), candidate->site->nodes.end());
  std::ranges::sort(candidate->nodes);
  return candidate;
}

RootSearch::Result RootSearch::moved(const MatchOutcome& outcome, NodeId root) const {
  Result result{.gaveUp = outcome.gaveUp};
  std::optional<Attempt> match = outcome.route ? matcher_.layOut(root, *outcome.route) : std::nullopt;
  if (!match) return result;
  match->removed = mapped(outcome.removed, [&](size_t position) { return match->nodes.at(position).node; });
  std::ranges::sort(match->removed);
  result.candidates.push_back(candidateOf(*match, 0));
  return result;
}

RootSearch::Result RootSearch::nearMissAt(NodeId root) {
  if (const NearOutcome* known = recall(nearMisses_, root)) return moved(*known, root);
  NearOutcome outcome = searchNear(root);
  Result result{.reach = outcome.reach, .gaveUp = outcome.gaveUp};
  if (outcome.candidate) result.candidates.push_back(std::make_unique<Candidate>(*outcome.candidate));
  if (!outcome.candidate || outcome.hops.size() + 1 == outcome.candidate->nodes.size())
    remember(nearMisses_, root, std::move(outcome));
  return result;
}

RootSearch::NearOutcome RootSearch::searchNear(NodeId root) {
  const std::optional<Attempt> attempt =
      matcher_.nearest(root, {.budget = differenceBudget(rule_), .modelIsFixed = true});
  steps_ += matcher_.last().steps;
  NearOutcome outcome{.reach = lastReach(), .gaveUp = matcher_.last().gaveUp};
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

RootSearch::Result RootSearch::moved(const NearOutcome& outcome, NodeId root) const {
  Result result{.reach = outcome.reach, .gaveUp = outcome.gaveUp};
  if (!outcome.candidate) return result;
  auto candidate = std::make_unique<Candidate>(*outcome.candidate);
  candidate->key.root = Position::of(model_, root);
  candidate->nodes[0] = root;
  for (size_t i = 0; i < outcome.hops.size(); ++i) {
    const ValueId input = model_[candidate->nodes[outcome.hops[i].from]].input(outcome.hops[i].slot);
    GRAFT_ASSERT(input && model_[input].producer);
    candidate->nodes[i + 1] = model_[input].producer;
  }
  std::ranges::sort(candidate->nodes);
  result.candidates.push_back(std::move(candidate));
  return result;
}

}  // namespace graft
