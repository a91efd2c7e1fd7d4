#include "core/match/opset_gate.h"

#include "core/base/algorithm.h"
#include "core/ops/form.h"

namespace graft {
namespace {

using NamedOperand = OpsetGate::NamedOperand;

/// Follows a rewrite's lines, and tells for each name which operands its value is sure to be made from.
class NeededOperands {
 public:
  explicit NeededOperands(const Rule& rule) : matchSlots_(rule.matchSlotCount), assigned_(rule.slots.size()) {
    for (const Statement& statement : rule.conditions) assign(statement.target, {});
    for (const Statement& statement : rule.rewrite) {
      if (!statement.isLabel()) assign(statement.target, neededFor(statement.value));
    }
  }

  std::vector<NamedOperand> ofSlot(int slot) const { return assigned_[slot].value_or(std::vector<NamedOperand>()); }

  /// Two names may stand for one value, and then the later line counts.
  bool isLastReplaced(int slot) const { return slot == lastReplaced_; }

 private:
  void assign(const Expr& target, std::vector<NamedOperand> needed) {
    if (target.kind == Expr::Kind::Slot) assigned_[target.slot] = std::move(needed);
    if (target.kind == Expr::Kind::Slot && std::cmp_less(target.slot, matchSlots_)) lastReplaced_ = target.slot;
    for (const Expr& item : target.items) assign(item, {});
  }

  /// False where it may be anything but what the pattern has bound to these names.
  bool addNames(const Expr& expr, std::vector<int>& slots) const {
    if (expr.kind == Expr::Kind::Conditional) return addNames(expr.items[0], slots) && addNames(expr.items[2], slots);
    slots.push_back(expr.slot);
    return expr.kind == Expr::Kind::Slot && std::cmp_less(expr.slot, matchSlots_) && !assigned_[expr.slot];
  }

  std::vector<NamedOperand> neededFor(const Expr& expr) const {
    if (expr.kind == Expr::Kind::Slot) return ofSlot(expr.slot);
    std::vector<NamedOperand> needed;
    if (expr.kind == Expr::Kind::Conditional) {
      const std::vector<NamedOperand> otherwise = neededFor(expr.items[2]);
      needed = neededFor(expr.items[0]);
      std::erase_if(needed, [&](const NamedOperand& operand) { return !contains(otherwise, operand); });
    } else if (expr.kind == Expr::Kind::Call && expr.items[0].kind == Expr::Kind::Operator) {
      const Op op = expr.items[0].op;
      for (const Expr& argument : std::span(expr.items).subspan(1)) {
        if (NamedOperand own{op}; op.domain().empty() && !op.definition() && addNames(argument, own.slots))
          addOnce(needed, own);
        for (const NamedOperand& inner : neededFor(argument)) addOnce(needed, inner);
      }
      // A long rewrite must not take quadratic time, and a few are as good as all.
      constexpr size_t mostKept = 16;
      needed.resize(std::min(needed.size(), mostKept));
    }
    return needed;
  }

  size_t matchSlots_;
  int lastReplaced_ = -1;
  std::vector<std::optional<std::vector<NamedOperand>>> assigned_;
};

/// Whether the name also stands in a list, a shape or an attribute, whose numbers may equal a value that is no
/// constant.
bool mayBeNumbers(const Pattern& pattern, int slot, bool isInput) {
  using enum Pattern::Kind;
  if (pattern.kind == Name) return pattern.slot == slot && !isInput;
  isInput &= pattern.kind != List && pattern.kind != Keyword && pattern.kind != Star;
  return std::ranges::any_of(pattern.items, [&](const Pattern& item) { return mayBeNumbers(item, slot, isInput); });
}

}  // namespace

OpsetGate::OpsetGate(const Rule& rule) : rule_(rule) {
  if (!rule.hasRewrite || rule.steps.size() > 1 || rule.root().namesSeveralOutputs()) return;
  const NeededOperands operands(rule);
  if (const int result = rule.root().targets[0].slot; result >= 0 && operands.isLastReplaced(result))
    needed_ = operands.ofSlot(result);
}

void OpsetGate::setOpset(int opset) {
  if (std::exchange(opset_, opset) == opset) return;
  lacking_.clear();
  constantSlots_.clear();
  for (const NamedOperand& operand : needed_) {
    if (opset == 0 || formOf(operand.op, opset) || !newestForm(operand.op)) continue;
    lacking_.push_back(operand);
    const auto hasNumbers = [&](const Equation& equation) {
      return mayBeNumbers(equation.pattern, operand.slots[0], true);
    };
    if (operand.slots.size() == 1 && std::ranges::none_of(rule_.equations, hasNumbers))
      constantSlots_.push_back(operand.slots[0]);
  }
}

bool OpsetGate::refuses(const Model& model, std::span<const Datum> slots) const {
  const auto isData = [&](int slot) {
    return slots[slot].is<ValueId>() && !model[*slots[slot].get<ValueId>()].constant;
  };
  return std::ranges::any_of(lacking_,
                             [&](const NamedOperand& operand) { return std::ranges::all_of(operand.slots, isData); });
}

}  // namespace graft
