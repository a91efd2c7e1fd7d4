// A node that agrees earns 2 points, and a literal or repeated name 1. A difference costs the more, the more often it
// turns up by chance. An attempt is a near miss where its points pay for its differences.
#include "core/match/closeness.h"

#include "core/base/algorithm.h"

namespace graft {
namespace {

/// Whether a value looks like the data that flows through the model, rather than like a weight that is computed.
bool isActivation(const Model& model, ValueId id, const Node& reader) {
  const Value& value = model[id];
  if (!value.producer) return false;
  const auto isConstant = [&](ValueId input) { return !input || model[input].constant; };
  const std::optional<Shape>& shape = value.facts.type.shape;
  if (std::ranges::all_of(model[value.producer].inputs, isConstant) || (shape && shape->size() < 2)) return false;
  return !shape || !knownSizes(*shape) || (reader.outputs[0] && shape == model[reader.outputs[0]].facts.type.shape);
}

bool isSlight(const Model& model, const Node& node) {
  const auto matters = [&](ValueId input) {
    return input && (!model[input].constant || model[input].constant->count() > mostTrackedElements);
  };
  return std::ranges::count_if(node.inputs, matters) <= 1;
}

/// Whether the rule has one of two operators that are easily written for each other.
bool isInverse(const Model& model, const Fault& fault) {
  if (fault.kind != DifferenceKind::Op || !mayHaveSlips(fault.span)) return false;
  const Pattern& call = *fault.pattern;
  const Op found = model[fault.node].op;
  const auto are = [&](std::string_view a, std::string_view b) { return call.ops[0].is(a) && found.is(b); };
  return call.ops.size() == 1 && (are("Add", "Sub") || are("Sub", "Add") || are("Mul", "Div") || are("Div", "Mul"));
}

int penaltyOf(const Model& model, const Fault& fault) {
  switch (fault.kind) {
    case DifferenceKind::Op:
    case DifferenceKind::MissingNode: return changePenalty;
    case DifferenceKind::ExtraNode: return isSlight(model, model[fault.node]) ? slightPenalty : 5;
    case DifferenceKind::NotConstant:
      return fault.found.is<ValueId>() && isActivation(model, *fault.found.get<ValueId>(), model[fault.node])
                 ? 5
                 : slightPenalty;
    case DifferenceKind::Operand: return fault.meantSlot >= 0 ? 1 : 3;
    case DifferenceKind::Order:
    case DifferenceKind::Constant:
    case DifferenceKind::Binding:
    case DifferenceKind::Arity: return slightPenalty;
    case DifferenceKind::Opset: return 0;
    default: return 1;
  }
}

}  // namespace

int differenceBudget(const Rule& rule) { return rule.size < 9 ? 2 : 3; }

int operatorBudget(const Rule& rule) { return std::clamp(rule.size - 2, 0, differenceBudget(rule)); }

Closeness closenessOf(const Model& model, const Rule& rule, std::span<const MatchedNode> nodes,
                      std::span<const Fault> faults, int agreements) {
  const auto count = [&](DifferenceKind kind) { return std::ranges::count(faults, kind, &Fault::kind); };
  const auto exact = static_cast<int>(std::ranges::count(nodes, MatchedNode::Role::Exact, &MatchedNode::role));
  Closeness result{static_cast<int>(faults.size()), nodePoints * exact + agreements, 0, static_cast<int>(nodes.size())};
  const auto otherNodes =
      count(DifferenceKind::Op) + count(DifferenceKind::MissingNode) + count(DifferenceKind::ExtraNode);
  for (const Fault& fault : faults) {
    result.penalty += otherNodes == 1 && isInverse(model, fault) ? slightPenalty : penaltyOf(model, fault);
    // The right name would be a name used again. Most rules define a name before they read it, which decides a tie.
    const auto comesLater = [&](int index) { return rule.equations[index].span.begin > fault.span.begin; };
    if (fault.meantSlot >= 0 && std::ranges::none_of(rule.slots[fault.meantSlot].definitions, comesLater))
      ++result.support;
  }
  const bool operatorsDiffer = count(DifferenceKind::Op) + count(DifferenceKind::MissingNode) > 0;
  // Two nodes turn up side by side all the time, so one real difference is all that they can afford.
  const auto beyondOpset = result.differences - count(DifferenceKind::Opset);
  const bool tooLittleLeft = rule.size <= 2 && beyondOpset > 1 && result.penalty > beyondOpset;
  const bool ruledOut = std::ranges::any_of(faults, [](const Fault& fault) {
    return fault.kind == DifferenceKind::Condition && fault.statement &&
           fault.statement->span.text().starts_with("quiet");
  });
  result.plausible = !tooLittleLeft && !ruledOut && result.support >= result.penalty &&
                     exact >= (operatorsDiffer ? 2 : 1) && count(DifferenceKind::ExtraNode) < exact &&
                     beyondOpset <= differenceBudget(rule) + 1;
  return result;
}

}  // namespace graft
