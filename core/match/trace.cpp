#include "core/match/trace.h"

#include <array>

#include "core/graph/queries.h"
#include "core/match/matcher.h"

namespace graft {
namespace {

std::string sentenceFor(const Model& model, const Rule& rule, const TraceEvent& event) {
  using enum TraceEvent::Kind;
  const Context context{model};
  const std::string_view token = event.span.text();
  const auto* id = event.value.get<ValueId>();
  const std::string value = id && model[*id].constant ? model[*id].constant->text() : context.describe(event.value);
  const auto node = [&] { return fmt::format("the {} `{}`", model[event.node].op.name(), labelOf(model, event.node)); };
  switch (event.kind) {
    case Start: return "start at " + node();
    case Node: return fmt::format("`{}` matches {}", token, node());
    case Skip: return fmt::format("go on without the optional `{}`", token);
    case Order: return fmt::format("try another operand order: `{}` against {}", token, value);
    case Bind: return fmt::format("`{}` is bound to {}", rule.slots[event.slot].name, value);
    case Agree: return fmt::format("`{}` agrees with {}", token, value);
    case Differ: return describe(model, rule, *event.fault, *event.slots, nullptr).message;
    case Backtrack: return fmt::format("go back to the last choice, at `{}`", token.substr(0, token.find('\n')));
    case Condition:
    case Assign: return fmt::format("`{}` is {}", token, value);
    case Verdict: return isTrue(event.value) ? "the rule matches" : "no choice is left, so the rule does not match";
  }
  return {};
}

}  // namespace

std::string_view nameOf(TraceEvent::Kind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"start", "node", "skip", "order", "bind", "agree", "differ", "backtrack", "condition", "assign", "verdict"});
  return names[static_cast<size_t>(kind)];
}

std::vector<TraceStep> traceMatch(const Model& model, const Rule& rule, NodeId root) {
  constexpr size_t mostSteps = 10'000;
  std::vector<TraceStep> steps;
  const Observer observer = [&](const TraceEvent& event) {
    using enum TraceEvent::Kind;
    if (steps.size() >= mostSteps && event.kind != Verdict) return;
    const bool holds = event.kind == Condition || event.kind == Verdict ? isTrue(event.value) : event.kind != Differ;
    const bool afterPattern = event.kind == Condition || event.kind == Assign;
    steps.push_back({event.kind, event.span, event.node, event.node ? labelOf(model, event.node) : "",
                     sentenceFor(model, rule, event), holds, afterPattern ? steps.back().depth : event.depth,
                     describeBindings(model, rule, *event.slots)});
  };
  Matcher(model, rule).match(root, {.observer = &observer});
  return steps;
}

}  // namespace graft
