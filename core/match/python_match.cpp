#include "core/match/python_match.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/read_set.h"
#include "core/rules/python_rule.h"

namespace graft {
namespace {

DifferenceKind kindNamed(std::string_view name) {
  using enum DifferenceKind;
  for (const DifferenceKind kind : {Constant, Attribute, Arity, Binding, Order, OtherUse, Condition}) {
    if (nameOf(kind) == name) return kind;
  }
  return Unproven;
}

/// For a node without a line: the first call of its operator, or else the root's.
const Pattern* callOf(const Model& model, const Rule& rule, python::LaidNode laid) {
  if (laid.line >= 0 && laid.line < std::ssize(rule.equations)) return &rule.equations[laid.line].pattern;
  const auto found = std::ranges::find_if(
      rule.equations, [&](const Equation& line) { return admits(line.pattern.ops, model[laid.node].op); });
  return &(found == rule.equations.end() ? rule.root() : *found).pattern;
}

void addFaults(Attempt& attempt, const python::Verdict& verdict) {
  const Rule& rule = *attempt.rule;
  for (const python::Difference& difference : verdict.differences) {
    const auto matched = std::ranges::find(attempt.nodes, difference.node, &MatchedNode::node);
    const Pattern* call = matched == attempt.nodes.end() ? &rule.root().pattern : matched->call;
    attempt.faults.push_back({.kind = kindNamed(difference.kind),
                              .node = difference.node,
                              .span = difference.place ? rule.python->spanOf(*difference.place) : call->head,
                              .pattern = call,
                              .found = difference.value ? Datum(difference.value) : Datum(),
                              .other = difference.other,
                              .expectedText = difference.expected,
                              .foundText = difference.found,
                              .message = difference.value             ? ""
                                         : difference.message.empty() ? "the rule refuses it"
                                                                      : difference.message,
                              .traceback = difference.traceback});
    if (difference.value) attempt.faults.back().kind = DifferenceKind::OtherUse;
  }
  if (verdict.failure.empty()) return;
  attempt.faults.push_back({.kind = DifferenceKind::Unproven,
                            .node = attempt.root,
                            .span = rule.python->check.value_or(rule.nameSpan),
                            .pattern = &rule.root().pattern,
                            .message = "the rule has been stopped: " + verdict.failure});
}

void planReplacement(const Model& model, Attempt& attempt, const python::Verdict& verdict) {
  Plan& plan = *(attempt.plan = std::make_shared<Plan>(model, model[attempt.root].graph));
  std::vector<std::vector<int>> outputs;
  const auto valueOf = [&](const python::Operand& operand) {
    Datum ignored;
    return operand.node >= 0 ? outputs[operand.node][operand.output]
           : operand.value   ? plan.valueOf(operand.value, DataType::Unknown, ignored)
           : operand.tensor  ? plan.valueOf(operand.tensor, DataType::Unknown, ignored)
                             : -1;
  };
  const Span span = attempt.rule->rewriteSpan;
  for (const python::NewNode& node : verdict.made)
    outputs.push_back(plan.addAsWritten(node.op, mapped(node.inputs, valueOf), node.attributes, node.outputs, span));
  const std::vector<NodeId> nodes = mapped(attempt.nodes, &MatchedNode::node);
  for (const auto& [replaced, operand] : verdict.results) {
    // A pattern may hand on one of its inputs, and a rewrite one of the old outputs.
    const bool isNew =
        operand.value != replaced && !contains(mapped(attempt.results, &Substitution::replaced), replaced);
    const int value = isNew && contains(nodes, model[replaced].producer) ? valueOf(operand) : -1;
    if (value >= 0) attempt.results.push_back({replaced, value, span});
  }
}

void addLeniencies(const Model& model, Attempt& attempt) {
  const Rule& rule = *attempt.rule;
  const auto nodes = mapped(attempt.nodes, [&](const MatchedNode& matched) {
    const auto line =
        std::ranges::find(rule.equations, matched.call, [](const Equation& item) { return &item.pattern; });
    return python::LaidNode{matched.node, static_cast<int>(line - rule.equations.begin())};
  });
  std::vector<python::Binding> bindings;
  for (size_t slot = 0; slot < rule.matchSlotCount; ++slot) {
    if (const auto* value = attempt.slots[slot].get<ValueId>()) bindings.push_back({rule.slots[slot].name, *value});
  }
  addFaults(attempt, rule.python->module->leniencies(rule.python->index, model, nodes, bindings));
}

void trace(const Attempt& attempt, bool passesCheck, const Observer& observer) {
  const Rule& rule = *attempt.rule;
  const auto send = [&](TraceEvent event) {
    event.slots = &attempt.slots;
    event.nodes = attempt.nodes;
    observer(event);
  };
  if (passesCheck && rule.python->check)
    send({.kind = TraceEvent::Kind::Condition, .span = *rule.python->check, .value = true, .text = "the check passes"});
  if (attempt.plan) {
    std::vector<std::string> made;
    for (const int node : attempt.plan->nodesFor(mapped(attempt.results, &Substitution::value)))
      made.push_back(attempt.plan->node(node).call.op.name());
    const std::string words =
        made.empty() ? "the rewrite makes no node" : "the rewrite makes " + joinWords(made, "and");
    send({.kind = TraceEvent::Kind::Rewrite, .span = rule.rewriteSpan, .text = words});
  }
  for (const Fault& fault : attempt.faults)
    send({.kind = TraceEvent::Kind::Differ, .span = fault.span, .node = fault.node, .fault = &fault});
}

}  // namespace

PythonOutcome askPython(const Model& model, const Rule& rule, NodeId root) {
  if (!admits(rule.root().rootOps, model[root].op)) return {};
  ReadSet::noteAnything();
  const auto verdict = rule.python->module->judge(rule.python->index, model, root, rule.steps[0].index);
  if (verdict->nodes.empty()) return {.failure = verdict->failure};

  PythonOutcome outcome{true, Attempt{.rule = &rule, .root = root, .slots = std::vector<Datum>(rule.slots.size())}};
  outcome.passesCheck = verdict->passesCheck;
  Attempt& attempt = *outcome.attempt;
  attempt.nodes =
      mapped(verdict->nodes, [&](python::LaidNode laid) { return MatchedNode{laid.node, callOf(model, rule, laid)}; });
  for (const python::Binding& binding : verdict->bindings) {
    if (const Slot* slot = findNamed(rule.slots, binding.name))
      attempt.slots[slot - rule.slots.data()] = binding.value ? Datum(binding.value) : fromContent(binding.content);
  }
  addFaults(attempt, *verdict);
  for (const Fault& fault : attempt.faults) {
    if (!fault.traceback.empty()) outcome.failure = fault.message;
  }
  if (!attempt.faults.empty() || !rule.hasRewrite) return outcome;
  planReplacement(model, attempt, *verdict);
  if (!assessResults(model, attempt)) outcome.attempt.reset();
  return outcome;
}

bool assessInPython(const Model& model, Attempt& attempt, const AssessOptions& options) {
  // Its check needs every name, so it cannot run on a pattern that differs.
  if (!attempt.faults.empty()) return true;
  PythonOutcome outcome = askPython(model, *attempt.rule, attempt.root);
  if (outcome.lies && !outcome.attempt) return false;
  if (outcome.lies) {
    attempt = std::move(*outcome.attempt);
  } else {
    addLeniencies(model, attempt);
    if (attempt.faults.empty()) return false;
  }
  if (options.observer) trace(attempt, outcome.passesCheck, *options.observer);
  return attempt.faults.empty() || !options.firstFaultOnly;
}

}  // namespace graft
