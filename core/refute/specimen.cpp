#include "core/refute/specimen.h"

#include "core/base/algorithm.h"
#include "core/match/matcher.h"
#include "core/match/roots.h"
#include "core/rules/evaluator.h"

namespace graft::refute {
namespace {

/// When the matcher last took each alternative.
using Turns = std::map<const Pattern*, int>;

/// Of the alternatives of a choice, the last one that was taken is the one that led to the match.
void addAlternatives(const Pattern& pattern, const Turns& turns, Specimen& specimen) {
  const auto turnOf = [&](const Pattern& item) { return turns.contains(&item) ? turns.at(&item) : 0; };
  for (const Pattern& item : pattern.items) {
    if (pattern.kind == Pattern::Kind::Either) {
      const bool isLast = turnOf(item) > 0 && &item == &*std::ranges::max_element(pattern.items, {}, turnOf);
      if (!isLast && !specimen.nodeOf(item)) continue;
      specimen.alternatives.insert(&item);
    }
    addAlternatives(item, turns, specimen);
  }
}

void addBranches(const Model& model, const Attempt& match, Specimen& specimen) {
  Plan plan(model, Model::mainGraph);
  std::vector<Datum> slots = match.slots;
  slots.resize(match.rule->slots.size());
  Evaluator evaluator(plan.context(), slots);
  const Evaluator::Watcher watcher = [&](const Expr& part, const Datum& value, int, int calls) {
    if (calls > 0 || value.isTensor()) return;
    if (const Datum truth = plan.context().truth(value); truth.is<bool>())
      specimen.branches.emplace(&part, isTrue(truth));
  };
  evaluator.watch(&watcher);
  for (const auto* statements : {&match.rule->conditions, &match.rule->rewrite}) {
    for (const Statement& statement : *statements) {
      if (!statement.isRequire && !statement.isTolerance) evaluator.assign(statement);
    }
  }
}

}  // namespace

const Sketch::Node* Specimen::nodeOf(const Pattern& call) const {
  const auto found = std::ranges::find(calls, &call, &std::pair<const Pattern*, int>::first);
  return found == calls.end() ? nullptr : &sketch.nodes[found->second];
}

std::optional<Specimen> findSpecimen(const Model& model, const Example& example, const Rule& rule) {
  Turns turns;
  int turn = 0;
  const Observer observer = [&](const TraceEvent& event) {
    if (event.kind == TraceEvent::Kind::Alternative) turns[event.pattern] = ++turn;
  };
  Matcher matcher(model, rule);
  std::vector<NodeId> roots = possibleRoots(model, rule);
  // A match hides the smaller ones inside it, which have earlier roots.
  std::ranges::reverse(roots);
  for (const NodeId root : roots) {
    turns.clear();
    const std::optional<Attempt> match = matcher.match(root, {.observer = &observer});
    if (!match) continue;
    Tracing tracing = traceModel(model, example);
    Specimen specimen{std::move(tracing.sketch)};
    specimen.bound = mapped(match->slots, [&](const Datum& datum) {
      const auto* id = datum.get<ValueId>();
      return id && tracing.values.contains(*id) ? tracing.values.at(*id) : absent;
    });
    specimen.bound.resize(rule.slots.size(), absent);
    for (const MatchedNode& matched : match->nodes) {
      if (tracing.nodes.contains(matched.node)) specimen.calls.emplace_back(matched.call, tracing.nodes[matched.node]);
    }
    for (const Equation& equation : rule.equations) {
      const Datum& done = match->slots[equation.doneSlot];
      if (&equation != &rule.root() && (!done.isBound() || done.is<None>())) continue;
      specimen.equations.insert(&equation);
      addAlternatives(equation.pattern, turns, specimen);
    }
    addBranches(model, *match, specimen);
    return specimen;
  }
  return std::nullopt;
}

}  // namespace graft::refute
