#include "core/match/search.h"

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/self_check.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/match/assess.h"
#include "core/match/prefilter.h"
#include "core/match/python_match.h"

namespace graft {

Matcher::Matcher(const Model& model, const Rule& rule) : search_(std::make_unique<Search>(model, rule)) {}
Matcher::Matcher(Matcher&&) noexcept = default;
Matcher::~Matcher() = default;

std::optional<Attempt> Matcher::match(NodeId root, const SearchOptions& options) {
  std::vector<Attempt> found = search_->run(root, Search::Wanted::First, options);
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

std::vector<Attempt> Matcher::matches(NodeId root, const SearchOptions& options) {
  return search_->run(root, Search::Wanted::All, options);
}

std::optional<Attempt> Matcher::nearest(NodeId root, const SearchOptions& options) {
  std::vector<Attempt> found = search_->run(root, Search::Wanted::Nearest, options);
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

std::optional<Attempt> Matcher::retrace(NodeId root, const Route& route) {
  std::vector<Attempt> found = search_->run(root, Search::Wanted::Nearest, {}, &route);
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

std::optional<Attempt> Matcher::layOut(NodeId root, const Route& route) {
  std::vector<Attempt> found = search_->run(root, Search::Wanted::First, {}, &route);
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

const SearchReport& Matcher::last() const { return search_->last(); }

bool Matcher::gaveUp() const { return search_->gaveUp(); }

Search::Search(const Model& model, const Rule& rule)
    : model_(model), rule_(rule), context_{model}, bindings_(rule.slots.size()), gate_(rule) {}

std::vector<Attempt> Search::run(NodeId root, Wanted wanted, const SearchOptions& options, const Route* route) {
  last_.mostNodes = 0;
  last_.steps = 0;
  last_.gaveUp = false;
  const ValueId start = firstOutput(model_[root]);
  if (!start) return {};
  std::vector<Attempt> theirs;
  if (rule_.python && !followPython(root, wanted, options, theirs)) return theirs;
  gate_.setOpset(model_.opset(model_[root].graph));
  // A trace shows why a root fails, so it takes no shortcut. A site that only lacks an opset is a near miss.
  const std::span<const int> constants = wanted == Wanted::Nearest ? std::span<const int>() : gate_.constantSlots();
  if (options.budget == 0 && !options.observer && !route && !mayMatchAt(model_, rule_, root, constants)) return {};
  const bool isRuledOut = wanted == Wanted::Nearest && !route && !mayBeNear(root, options);
  if (isRuledOut && !isSelfChecking()) return theirs;
  // The self-check's own search must not add to what the root depends on, or it would hide a site that goes stale.
  const int reachOfBound = last_.mostNodes;
  std::optional<ReadSet> unnoted;
  if (isRuledOut) unnoted.emplace();
  root_ = root;
  context_.graph = model_[root].graph;
  options_ = options;
  budget_ = route && wanted == Wanted::Nearest ? differenceBudget(rule_) : options.budget;
  route_ = route;
  turnsBack_ = followsUsers_ = false;
  decisions_.clear();
  hubReads_ = HubReads(root);
  wanted_ = wanted == Wanted::All && rule_.steps.size() == 1 ? Wanted::First : wanted;
  stepsLeft_ = options.stepLimit;
  goals_.clear();
  choices_.clear();
  bindings_.undoTo(0);
  nodes_.clear();
  faults_.clear();
  collected_.clear();
  agreements_ = 0;
  top_ = -1;
  level_ = 0;

  if (isObserved()) send({TraceEvent::Kind::Start, rule_.root().span, root});
  if (rule_.steps.size() > 1) push({.kind = Goal::Kind::Steps, .steps = &rule_.steps, .index = 1});
  push({.kind = Goal::Kind::Equation, .subject = start, .equation = &rule_.root()});
  for (bool alive = true; alive;) {
    if (--stepsLeft_ < 0) {
      gaveUp_ = last_.gaveUp = true;
      break;
    }
    if (top_ < 0) {
      alive = !finish() && !route_ && backtrack();
      continue;
    }
    // A goal that no choice can return to gives its place back.
    const bool last = top_ + 1 == std::ssize(goals_) && (choices_.empty() || top_ > choices_.back().goal);
    Goal goal = last ? std::move(goals_.back()) : goals_[top_];
    if (last) goals_.pop_back();
    top_ = goal.next;
    level_ = goal.level;
    const bool holds = step(goal);
    alive = route_ ? (turnsBack_ ? backtrack() : holds) : holds || backtrack();
  }
  last_.mostNodes = std::max(last_.mostNodes, static_cast<int>(nodes_.size()));
  last_.steps = options.stepLimit - stepsLeft_;
  GRAFT_ASSERT(!isRuledOut || found_.empty());
  if (isRuledOut) last_.mostNodes = reachOfBound;
  if (found_.empty()) found_ = std::move(theirs);
  if (isObserved()) {
    const Attempt* match = !found_.empty() && found_[0].faults.empty() ? found_.data() : nullptr;
    level_ = 0;
    send({.kind = TraceEvent::Kind::Verdict,
          .span = rule_.nameSpan,
          .node = root,
          .value = match != nullptr,
          .match = match});
  }
  return std::exchange(found_, {});
}

bool Search::mayBeNear(NodeId root, const SearchOptions& options) {
  if (options.budget == 0 || options.anyDistance || options.observer) return true;
  if (std::exchange(nodesAtBound_, model_.nodeCapacity()) != model_.nodeCapacity()) bound_.emplace(model_, rule_);
  const auto [allows, reach] = bound_->at(root, options.budget, options.modelIsFixed);
  if (!allows) last_.mostNodes = reach;
  return allows;
}

bool Search::followPython(NodeId root, Wanted wanted, const SearchOptions& options, std::vector<Attempt>& theirs) {
  PythonOutcome outcome = askPython(model_, rule_, root);
  last_.failure = std::move(outcome.failure);
  last_.route.clear();
  const std::optional<Attempt>& attempt = outcome.attempt;
  if (attempt && (wanted == Wanted::Nearest || attempt->faults.empty()) &&
      (!options.through || contains(attempt->nodeIds(model_), options.through)))
    theirs.push_back(std::move(*outcome.attempt));
  return options.observer || (!outcome.lies && wanted == Wanted::Nearest);
}

void Search::push(Goal goal) {
  goal.next = std::exchange(top_, static_cast<int>(goals_.size()));
  goal.level = level_;
  goals_.push_back(std::move(goal));
}

void Search::orElse(Goal goal, int way) {
  goal.way = way;
  goal.next = top_;
  choices_.push_back({static_cast<int>(goals_.size()), bindings_.mark(), nodes_.size(), faults_.size(),
                      collected_.size(), decisions_.size(), agreements_});
  turnsBack_ = route_ && decisions_.size() < route_->size() && (*route_)[decisions_.size()] != firstWay;
  decisions_.push_back(firstWay);
  goals_.push_back(std::move(goal));
}

bool Search::backtrack() {
  last_.mostNodes = std::max(last_.mostNodes, static_cast<int>(nodes_.size()));
  // The budget shrinks whenever a closer attempt is found.
  while (!choices_.empty() && std::cmp_greater(choices_.back().faults, budget_)) choices_.pop_back();
  if (choices_.empty()) return false;
  const Choice choice = choices_.back();
  choices_.pop_back();
  const auto cut = [](auto& items, size_t size) {
    items.erase(items.begin() + static_cast<ptrdiff_t>(size), items.end());
  };
  top_ = choice.goal;
  cut(goals_, choice.goal + 1);
  cut(nodes_, choice.nodes);
  cut(faults_, choice.faults);
  cut(collected_, choice.collected);
  cut(decisions_, choice.decisions);
  if (std::exchange(turnsBack_, false)) budget_ = static_cast<uint8_t>((*route_)[choice.decisions]);
  decisions_.push_back(static_cast<int8_t>(budget_));
  bindings_.undoTo(choice.bindings);
  agreements_ = choice.agreements;
  level_ = goals_.back().level;
  trace(TraceEvent::Kind::Backtrack, goals_.back());
  return true;
}

bool Search::step(Goal& goal) {
  switch (goal.kind) {
    case Goal::Kind::Value: return value(goal);
    case Goal::Kind::Equation: return equation(goal);
    case Goal::Kind::Steps: return steps(goal);
    case Goal::Kind::Find: return find(goal);
    case Goal::Kind::Sequence: return sequence(goal);
    case Goal::Kind::Part: return part(goal);
    case Goal::Kind::Unordered: return unordered(goal);
    case Goal::Kind::Each: return each(goal);
  }
  return false;
}

bool Search::equation(const Goal& goal) {
  const Equation& wanted = *goal.equation;
  if (bindings_[wanted.doneSlot].isBound()) return true;
  bindings_.set(wanted.doneSlot, true);
  const bool several = wanted.namesSeveralOutputs();
  push({Goal::Kind::Value, &wanted.pattern, goal.subject, goal.place, several ? &wanted : nullptr});
  const Pattern& target = wanted.targets[0];
  if (!several && target.slot >= 0 && !bindings_[target.slot].isBound())
    push({Goal::Kind::Value, &target, goal.subject, goal.place});
  return true;
}

bool Search::steps(const Goal& goal) {
  if (goal.index == std::ssize(*goal.steps)) return true;
  const SearchStep next = (*goal.steps)[goal.index];
  push({.kind = Goal::Kind::Steps, .steps = goal.steps, .index = goal.index + 1});
  if (next.isLoop) {
    const Loop& loop = rule_.loops[next.index];
    const Datum& list = bindings_[loop.listSlot];
    if (list.is<List>()) push({.kind = Goal::Kind::Each, .subject = list, .loop = &loop});
  } else if (const Equation& wanted = rule_.equations[next.index]; !bindings_[wanted.doneSlot].isBound()) {
    followsUsers_ = true;
    push({.kind = Goal::Kind::Find, .subject = candidatesFor(wanted), .equation = &wanted});
  }
  return true;
}

Datum Search::candidatesFor(const Equation& wanted) {
  // One name that every alternative reads is enough; else any of them may lead there.
  std::vector<std::pair<ValueId, int>> starts;
  std::optional<std::pair<ValueId, int>> narrowest;
  for (const Anchor& anchor : wanted.anchors) {
    const Datum& bound = bindings_[anchor.slot];
    for (const Datum& item : bound.is<List>() ? *bound.get<List>()->items : std::vector{bound}) {
      const auto* start = item.get<ValueId>();
      if (!start) continue;
      starts.emplace_back(*start, anchor.depth);
      if (!anchor.certain || model_[*start].constant) continue;
      if (wanted.anchors.size() > 1) ReadSet::noteUsers(*start);
      if (!narrowest || model_[*start].uses.size() < model_[narrowest->first].uses.size()) narrowest = starts.back();
    }
  }
  if (narrowest) starts = {*narrowest};

  constexpr int64_t usesPerStep = 4;
  std::vector<NodeId> reached;
  for (const auto& [start, depth] : starts) {
    std::vector<ValueId> level{start};
    for (int i = 0; i < depth + (mayDiffer() ? 1 : 0); ++i) {
      std::vector<ValueId> below;
      for (const ValueId value : level) {
        ReadSet::noteUsers(value);
        stepsLeft_ -= std::ssize(model_[value].uses) / usesPerStep;
        for (const Use& use : model_[value].uses) {
          const Node& user = model_[use.node];
          if (user.graph != context_.graph || (!mayDiffer() && !admits(rule_.ops, user.op))) continue;
          if (mayDiffer() || admits(wanted.rootOps, user.op)) reached.push_back(use.node);
          append(below, user.outputs);
        }
      }
      sortUnique(below);
      std::erase(below, ValueId());
      level = std::move(below);
    }
  }
  if (mayHaveSlips(rule_.span)) addCandidatesForSlips(wanted, reached);
  stepsLeft_ -= std::ssize(reached);
  sortUnique(reached);
  model_.sortNodes(reached);
  std::erase_if(reached, [&](NodeId node) { return !firstOutput(model_[node]); });
  return makeList(mapped(reached, [&](NodeId node) { return Datum(firstOutput(model_[node])); }));
}

bool Search::find(const Goal& goal) {
  const std::vector<Datum>& candidates = *goal.subject.get<List>()->items;
  if (goal.way < std::ssize(candidates)) {
    orElse(goal, goal.way + 1);
    Goal next{.kind = Goal::Kind::Equation, .subject = candidates[goal.way], .equation = goal.equation};
    trace(TraceEvent::Kind::Candidate, next, goal.way, static_cast<int>(candidates.size()));
    ++level_;
    push(std::move(next));
    return true;
  }
  // A whole equation counts as one missing node only where it is one node.
  const auto isShallow = [](const Anchor& anchor) { return anchor.depth <= 1; };
  if (!options_.observer && !options_.anyDistance &&
      (hasSlip() || !std::ranges::all_of(goal.equation->anchors, isShallow)))
    return false;
  return differ([&] {
    const Pattern& pattern = goal.equation->pattern;
    return Fault{.kind = DifferenceKind::MissingNode,
                 .node = root_,
                 .span = pattern.kind == Pattern::Kind::Call ? pattern.head : pattern.span,
                 .pattern = &pattern};
  });
}

std::optional<int> Search::lengthOf(const Pattern& star, const Datum& first) const {
  const int slot = star.items[0].kind == Pattern::Kind::Name ? star.items[0].slot : -1;
  if (slot < 0) return std::nullopt;
  if (const auto* bound = bindings_[slot].get<List>()) return static_cast<int>(bound->items->size());
  for (const int index : rule_.slots[slot].definitions) {
    const Equation& definition = rule_.equations[index];
    if (definition.targets.size() != 1 || definition.targets[0].kind != Pattern::Kind::Star) continue;
    const NodeId producer = producerOf(first);
    if (!producer || model_[*first.get<ValueId>()].slot != 0 || !admits(definition.rootOps, model_[producer].op))
      return -1;
    return static_cast<int>(model_[producer].outputs.size());
  }
  return std::nullopt;
}

bool Search::sequence(const Goal& goal) {
  const std::span<const Pattern> rest = goal.patterns.subspan(goal.index);
  if (rest.empty()) return true;
  const std::vector<Datum>& items = *goal.subject.get<List>()->items;
  Goal after = goal;
  after.way = 0;
  ++after.index;
  if (rest[0].kind != Pattern::Kind::Star) {
    ++after.position;
    push(std::move(after));
    push({Goal::Kind::Value, rest.data(), goal.position < std::ssize(items) ? items[goal.position] : None{},
          goal.place});
    return true;
  }
  const auto stars = std::ranges::count(rest, Pattern::Kind::Star, &Pattern::kind);
  const auto longest =
      static_cast<int>(std::max<ptrdiff_t>(std::ssize(items) - goal.position - (std::ssize(rest) - stars), 0));
  // Among several stars, most lengths can be ruled out by a look at the item that would come next.
  const auto itemAt = [&](int offset) {
    return goal.position + offset < std::ssize(items) ? items[goal.position + offset] : None{};
  };
  const std::optional<int> fixed = stars == 1 ? longest : lengthOf(rest[0], itemAt(0));
  const bool isLong = items.size() > ReadSet::hubUsers;
  // The prefilter looks further up than the nodes that are matched so far.
  if (isLong && !fixed) last_.mostNodes = std::max(last_.mostNodes, rule_.depth);
  const auto nextCanFollow = [&](int taken) {
    const Datum item = itemAt(taken);
    if (rest[1].kind == Pattern::Kind::Star) return lengthOf(rest[1], item) != -1;
    if (mayDiffer()) return true;
    return mayStartAt(rest[1], item) &&
           (!isLong || !item.is<ValueId>() || mayMatchAt(model_, rule_, rest[1], *item.get<ValueId>(), hubReads_));
  };
  int length = fixed.value_or(goal.way);
  while (!fixed && length < longest && !nextCanFollow(length)) ++length;
  if (length < 0 || length > longest)
    return deadEnd(rest[0].span, goal.place.reader, "the values that stand here cannot be the whole of this list");
  if (!fixed && length < longest) orElse(goal, length + 1);
  if (!fixed) trace(TraceEvent::Kind::Length, goal, length, longest);
  after.position += length;
  Goal taken{.kind = Goal::Kind::Part,
             .pattern = rest.data(),
             .subject = goal.subject,
             .place = goal.place,
             .index = length,
             .position = goal.position};
  // Copying a long list for each length would take quadratic time, so a mere name waits until the rest has matched.
  const Pattern& inner = rest[0].items[0];
  const bool isMereName = inner.kind == Pattern::Kind::Name && rule_.slots[inner.slot].definitions.empty();
  if (isLong && !fixed && (isMereName || inner.kind == Pattern::Kind::Any)) {
    push(std::move(taken));
    push(std::move(after));
    return true;
  }
  push(std::move(after));
  return part(taken);
}

bool Search::part(const Goal& goal) {
  const std::vector<Datum>& items = *goal.subject.get<List>()->items;
  const auto first = items.begin() + std::min<ptrdiff_t>(goal.position, std::ssize(items));
  stepsLeft_ -= goal.index;
  push({Goal::Kind::Each, goal.pattern, makeList(std::vector(first, first + goal.index)), goal.place});
  return true;
}

bool Search::each(const Goal& goal) {
  const Pattern* inner = goal.loop ? nullptr : goal.pattern->items.data();
  if (inner && inner->kind == Pattern::Kind::Any) return true;
  if (inner && inner->kind == Pattern::Kind::Name) return value({Goal::Kind::Value, inner, goal.subject, goal.place});

  const std::vector<int>& slots = goal.loop ? goal.loop->listSlots : goal.pattern->listSlots;
  const int owner = goal.index == 0 ? static_cast<int>(collected_.size()) : goal.position;
  for (const int slot : slots) {
    collected_.push_back({owner, slot, bindings_[slot], goal.index == 0});
    if (bindings_[slot].isBound()) bindings_.set(slot, {});
  }
  const std::vector<Datum>& items = *goal.subject.get<List>()->items;
  if (goal.index < std::ssize(items)) {
    Goal after = goal;
    ++after.index;
    after.position = owner;
    push(std::move(after));
    if (inner) {
      push({Goal::Kind::Value, inner, items[goal.index], goal.place});
    } else {
      bindings_.set(goal.loop->elementSlot, items[goal.index]);
      push({.kind = Goal::Kind::Steps, .steps = &goal.loop->steps});
    }
    return true;
  }
  return std::ranges::all_of(slots, [&](int slot) {
    std::vector<Datum> list;
    for (const Collected& entry : std::span(collected_).subspan(owner)) {
      if (entry.owner != owner || entry.slot != slot) continue;
      if (!entry.isEarlier) list.push_back(entry.value.isBound() ? entry.value : None{});
      if (entry.isEarlier && entry.value.isBound()) bindings_.set(slot, entry.value);
    }
    return rule_.slots[slot].name.empty() ||
           name(slot, {Goal::Kind::Value, goal.pattern, makeList(std::move(list)), goal.place});
  });
}

bool Search::finish() {
  if (nodes_.empty()) return deadEnd(rule_.root().span, root_, "this way through the pattern has no node");
  if (options_.through && !findMatched(options_.through))
    return deadEnd(rule_.root().span, options_.through, "this is another site: it lacks the chosen node");
  if (!resolveMisreadings()) return false;
  const bool nearest = wanted_ == Wanted::Nearest;
  const auto counts = [&](const Closeness& closeness) {
    return (closeness.plausible || options_.anyDistance) && (found_.empty() || closeness.closerThan(best_));
  };
  if (nearest && !counts(closenessOf(model_, rule_, nodes_, faults_, agreements_))) return false;

  for (const MatchedNode& matched : nodes_.size() < ReadSet::hubUsers ? std::span<MatchedNode>() : nodes_)
    std::ranges::for_each(model_[matched.node].outputs, ReadSet::noteUsers);
  for (const MatchedNode& matched : nodes_) hubReads_.readUsers(model_, matched.node);
  constexpr int64_t stepsPerAssessment = 50;
  stepsLeft_ -= stepsPerAssessment + std::ssize(nodes_);
  if (!nearest && !route_ && !isObserved() && gate_.refuses(model_, bindings_.all())) return false;
  Attempt attempt{&rule_, root_, nodes_, bindings_.all(), faults_, agreements_};
  level_ = 0;
  if (isObserved()) send({TraceEvent::Kind::Laid, rule_.root().span, root_});
  if ((nearest || !route_) && !assess(model_, attempt, {!nearest, options_.asIfShared, options_.observer})) {
    if (attempt.faults.empty()) deadEnd(rule_.rewriteSpan, root_, "the rewrite would change nothing here");
    // onnxscript has had its say on this root, and no other way of laying the pattern changes that.
    return rule_.python && !nearest;
  }
  if (!nearest) {
    last_.route = decisions_;
    found_.push_back(std::move(attempt));
    return wanted_ == Wanted::First;
  }
  const Closeness closeness = closenessOf(model_, rule_, attempt.nodes, attempt.faults, agreements_);
  if (!counts(closeness)) return false;
  best_ = closeness;
  describeSlips(attempt.faults);
  last_.route = decisions_;
  if (closeness.plausible) budget_ = std::min(budget_, closeness.fits() ? 0 : static_cast<int>(faults_.size()) + 1);
  found_.clear();
  found_.push_back(std::move(attempt));
  return closeness.differences == 0;
}

bool Search::mayChangeOperator() const {
  const auto changes = std::ranges::count_if(faults_, [](const Fault& fault) {
    return fault.kind == DifferenceKind::Op || fault.kind == DifferenceKind::MissingNode;
  });
  return mayDiffer() && (options_.anyDistance || (changes < operatorBudget(rule_) && !hasSlip()));
}

bool Search::record(Fault fault) {
  if (!fault.node) fault.node = root_;
  if (isObserved())
    send({.kind = TraceEvent::Kind::Differ,
          .span = fault.span,
          .node = fault.node,
          .value = fault.found,
          .fault = &fault,
          .pattern = fault.pattern});
  if (!mayDiffer()) return false;
  faults_.push_back(std::move(fault));
  return true;
}

Fault Search::faultAt(DifferenceKind kind, const Goal& goal) {
  const Place& place = goal.place;
  const std::string* text = place.operand ? &place.operand->name : place.keyword;
  const std::string_view operand = text ? std::string_view(*text) : std::string_view();
  const Span span = !goal.pattern                               ? Span()
                    : goal.pattern->kind == Pattern::Kind::Call ? goal.pattern->head
                                                                : goal.pattern->span;
  return {kind, place.reader, span, goal.pattern, operand, goal.subject};
}

bool Search::agree(const Goal& goal) {
  if (goal.pattern) trace(TraceEvent::Kind::Agree, goal);
  return true;
}

bool Search::deadEnd(Span span, NodeId node, std::string_view why) const {
  if (isObserved()) send({.kind = TraceEvent::Kind::DeadEnd, .span = span, .node = node, .text = why});
  return false;
}

TraceEvent Search::eventAt(TraceEvent::Kind kind, const Goal& goal, int way, int ways) {
  const Pattern* pattern = goal.pattern    ? goal.pattern
                           : goal.equation ? &goal.equation->pattern
                                           : &goal.patterns[goal.index];
  const std::string* operand = goal.place.operand ? &goal.place.operand->name : goal.place.keyword;
  return {.kind = kind,
          .span = pattern->kind == Pattern::Kind::Call ? pattern->head : pattern->span,
          .node = goal.place.reader,
          .value = goal.subject,
          .pattern = pattern,
          .way = way,
          .ways = ways,
          .text = operand ? std::string_view(*operand) : std::string_view()};
}

void Search::send(TraceEvent event) const {
  event.depth = choices_.size();
  event.level = level_;
  event.slots = &bindings_.all();
  event.nodes = nodes_;
  (*options_.observer)(event);
}

}  // namespace graft
