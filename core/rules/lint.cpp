// Warnings about rules that are valid but probably not what their author meant. None is given on a guess.
#include <set>

#include "core/base/algorithm.h"
#include "core/ops/definition.h"
#include "core/ops/form.h"
#include "core/ops/traits.h"
#include "core/rules/compile.h"

namespace graft {
namespace {

bool needsConstant(const Pattern& p) {
  return p.kind == Pattern::Kind::Const || p.kind == Pattern::Kind::Number || p.kind == Pattern::Kind::List;
}
bool needsNode(const Pattern& p) {
  return p.kind == Pattern::Kind::Call && !p.optionalNode && !contains(p.ops, Op("Constant"));
}

bool contradict(const Pattern& a, const Pattern& b) {
  if (needsNode(a) && needsNode(b)) return !a.shared || !b.shared;
  if ((needsNode(a) && needsConstant(b)) || (needsConstant(a) && needsNode(b))) return true;
  if (a.kind != b.kind) return false;
  if (a.kind == Pattern::Kind::Typed)
    return a.type != b.type && a.type != DataType::Unknown && b.type != DataType::Unknown;
  return a.kind == Pattern::Kind::Number && a.number.whole && b.number.whole && a.number.whole != b.number.whole;
}

class Linter {
 public:
  Linter(const Rule& rule, Diagnostics& diagnostics) : rule_(rule), diagnostics_(diagnostics) {}

  void run() {
    for (const Equation& equation : rule_.equations) {
      if (!equation.namesSeveralOutputs() && equation.targets[0].slot >= 0)
        constrain(equation.targets[0].slot, equation.pattern);
      checkOutputs(equation);
      visit(equation.pattern, true);
    }
    checkRemovedNodes();
    for (const Statement& statement : rule_.conditions) {
      if (statement.isRequire && statement.value.kind == Expr::Kind::Bool && statement.value.number.whole == 0) {
        never(statement.value.span, "this is always false");
      }
    }
  }

 private:
  void never(Span span, const std::string& why) {
    diagnostics_.warning(span, "the rule `{}` can never match: {}", rule_.name, why);
  }

  void constrain(int slot, const Pattern& pattern) {
    for (const Pattern* earlier : constraints_[slot]) {
      if (contradict(*earlier, pattern))
        never(pattern.span, fmt::format("this value must also be `{}`", earlier->span.text()));
    }
    constraints_[slot].push_back(&pattern);
  }

  void checkOutputs(const Equation& equation) {
    const Form* form = equation.pattern.ops.size() == 1 ? newestForm(equation.pattern.ops[0]) : nullptr;
    if (!form || form->newest->outputs.back().variadic) return;
    const auto named =
        std::ranges::count_if(equation.targets, [](const Pattern& p) { return p.kind != Pattern::Kind::Star; });
    if (named > std::ssize(form->newest->outputs)) {
      never(equation.span, fmt::format("{} has fewer than {} outputs", equation.pattern.ops[0].name(), named));
    }
  }

  void checkRequired(const Pattern& call) {
    const Form* form = call.ops.size() == 1 ? newestForm(call.ops[0]) : nullptr;
    if (!form || call.allowsRest || contains(mapped(call.items, &Pattern::kind), Pattern::Kind::Star)) return;
    const auto positional =
        std::ranges::count_if(call.items, [](const Pattern& p) { return p.kind != Pattern::Kind::Keyword; });
    for (const Operand& operand : form->operands) {
      const bool required = operand.isInput() ? !operand.parameter->optional : operand.spec->required;
      const auto names = [&](const Pattern& p) { return p.kind == Pattern::Kind::Keyword && p.text == operand.name; };
      if (required && !(operand.isInput() && operand.position < positional) &&
          std::ranges::none_of(call.items, names)) {
        never(call.head,
              fmt::format("every {} has `{}`; name it, or allow it with `...`", call.ops[0].name(), operand.name));
      }
    }
  }

  void collectTargets(const Expr& target) {
    if (target.slot >= 0) replaced_.insert(target.slot);
    for (const Expr& item : target.items) collectTargets(item);
  }

  /// A node goes if it makes a replaced value or feeds one. Those that only read it are a look ahead, and stay.
  void checkRemovedNodes() {
    for (const Statement& statement : rule_.rewrite) {
      if (!statement.isLabel()) collectTargets(statement.target);
    }
    for (const int slot : replaced_) followRemoved(slot);
    for (const Equation& equation : rule_.equations) findRemoved(equation.pattern, false);
  }

  void followRemoved(int slot) {
    for (const int index : rule_.slots[slot].definitions) {
      if (followed_.insert(index).second) findRemoved(rule_.equations[index].pattern, true);
    }
  }

  void findRemoved(const Pattern& pattern, bool removed) {
    if (pattern.kind == Pattern::Kind::Call && pattern.shared) removed = false;
    if (pattern.kind == Pattern::Kind::Both && pattern.items[0].kind == Pattern::Kind::Name)
      removed |= replaced_.contains(pattern.items[0].slot);
    if (removed && pattern.kind == Pattern::Kind::Name) followRemoved(pattern.slot);
    if (removed && pattern.kind == Pattern::Kind::Call && pattern.allowsRest && pattern.restSlot < 0 &&
        warned_.insert(&pattern).second) {
      diagnostics_.warning(
          pattern.rest,
          "the rewrite removes this node, and drops whatever `...` hides; bind it with `**rest`, or name it");
    }
    for (const Pattern& item : pattern.items) findRemoved(item, removed);
  }

  void visit(const Pattern& pattern, bool certain) {
    if (pattern.kind == Pattern::Kind::Call && certain && !pattern.optionalNode) checkRequired(pattern);
    if (certain && pattern.kind == Pattern::Kind::Both) {
      if (pattern.items[0].kind == Pattern::Kind::Name) constrain(pattern.items[0].slot, pattern.items[1]);
      if (contradict(pattern.items[0], pattern.items[1])) never(pattern.span, "no value is both");
    }
    const bool mayBeSkipped = pattern.kind == Pattern::Kind::Either || pattern.kind == Pattern::Kind::Optional ||
                              pattern.kind == Pattern::Kind::Star || pattern.optionalNode;
    for (const Pattern& item : pattern.items) visit(item, certain && !mayBeSkipped);
  }

  const Rule& rule_;
  Diagnostics& diagnostics_;
  std::map<int, std::vector<const Pattern*>> constraints_;
  std::set<int> replaced_, followed_;
  std::set<const Pattern*> warned_;
};

/// Decides whether one rule's pattern matches wherever another's does.
class Cover {
 public:
  Cover(const Rule& wide, const Rule& narrow) : wide_(wide), narrow_(narrow) {}

  bool holds() {
    const auto isSimple = [](const Rule& rule) {
      return !rule.isPass && !rule.python && rule.steps.size() == 1 && !rule.root().namesSeveralOutputs();
    };
    return isSimple(wide_) && isSimple(narrow_) && wide_.hasRewrite && narrow_.hasRewrite &&
           std::ranges::none_of(wide_.conditions, &Statement::isRequire) &&
           covers(wide_.root().pattern, narrow_.root().pattern);
  }

 private:
  static const Pattern* definition(const Rule& rule, const Pattern& p) {
    if (p.kind != Pattern::Kind::Name || rule.slots[p.slot].definitions.size() != 1) return nullptr;
    return &rule.equations[rule.slots[p.slot].definitions[0]].pattern;
  }

  bool covers(const Pattern& a, const Pattern& b) {
    if (--budget_ < 0) return false;
    if (a.kind == Pattern::Kind::Any)
      return b.kind != Pattern::Kind::Optional && b.kind != Pattern::Kind::Absent && b.kind != Pattern::Kind::Star;
    const auto coversB = [&](const Pattern& item) { return covers(item, b); };
    const auto underA = [&](const Pattern& item) { return covers(a, item); };
    if (a.kind == Pattern::Kind::Name) {
      const int other = b.kind == Pattern::Kind::Both ? b.items[0].slot : b.kind == Pattern::Kind::Name ? b.slot : -1;
      const auto [earlier, isFirst] = same_.try_emplace(a.slot, other);
      if (!isFirst) return other >= 0 && earlier->second == other;
      return definition(wide_, a) ? covers(*definition(wide_, a), b) : covers(Pattern{}, b);
    }
    if (a.kind == Pattern::Kind::Both) return std::ranges::all_of(a.items, coversB);
    if (b.kind == Pattern::Kind::Either) return std::ranges::all_of(b.items, underA);
    if (a.kind == Pattern::Kind::Either) return std::ranges::any_of(a.items, coversB);
    if (b.kind == Pattern::Kind::Both) return std::ranges::any_of(b.items, underA);
    if (definition(narrow_, b)) return covers(a, *definition(narrow_, b));
    if (a.kind == Pattern::Kind::Const) return needsConstant(b);
    if (a.kind != b.kind || a.items.size() != b.items.size() || a.type != b.type || a.number.real != b.number.real)
      return false;
    if (a.kind != Pattern::Kind::Call && (a.text != b.text || (b.approximate && !a.approximate))) return false;
    if ((b.allowsRest && !a.allowsRest) || (b.shared && !a.shared) || (b.optionalNode && !a.optionalNode)) return false;
    if (!std::ranges::all_of(b.ops, [&](Op op) { return admits(a.ops, op); })) return false;
    const auto pairwise = [&](const Pattern& x, const Pattern& y) { return covers(x, y); };
    const auto saved = same_;
    if (std::ranges::equal(a.items, b.items, pairwise)) return true;
    same_ = saved;
    return a.kind == Pattern::Kind::Call && a.items.size() == 2 && std::ranges::all_of(b.ops, isCommutative) &&
           covers(a.items[0], b.items[1]) && covers(a.items[1], b.items[0]);
  }

  const Rule& wide_;
  const Rule& narrow_;
  std::map<int, int> same_;
  int budget_ = 10'000;
};

bool buildsOnlyOldOperators(const Expr& expr) {
  constexpr int oldestCommonOpset = 9;
  if (expr.kind == Expr::Kind::Operator && !formOf(expr.op, oldestCommonOpset)) return false;
  return std::ranges::all_of(expr.items, buildsOnlyOldOperators);
}

void findUnimported(const Expr& expr, const std::vector<Op>& declared, Diagnostics& diagnostics) {
  const auto found = std::ranges::find(declared, expr.op);
  if (found != declared.end() && !expr.op.definition()) {
    diagnostics.warning(expr.span, "`{}` has no body here; import {}, which declares it", expr.op.name(),
                        found->definition()->file);
  }
  for (const Expr& item : expr.items) findUnimported(item, declared, diagnostics);
}

}  // namespace

void lintImports(const Rules& rules, const std::vector<Op>& declared, Diagnostics& diagnostics) {
  for (const Rule* rule : declared.empty() ? Rules() : rules) {
    if (rule->span.source->builtIn) continue;
    for (const Statement& statement : rule->rewrite) findUnimported(statement.value, declared, diagnostics);
  }
}

void lintRule(const Rule& rule, Diagnostics& diagnostics) { Linter(rule, diagnostics).run(); }

void lintOrder(const Rules& rules, Diagnostics& diagnostics) {
  for (size_t later = 0; later < rules.size(); ++later) {
    if (rules[later]->span.source->builtIn) continue;
    for (size_t earlier = 0; earlier < later; ++earlier) {
      const Rule& wide = *rules[earlier];
      if (!Cover(wide, *rules[later]).holds()) continue;
      const bool always = std::ranges::all_of(wide.rewrite, buildsOnlyOldOperators, &Statement::value);
      diagnostics.warning(rules[later]->nameSpan,
                          "the rule `{}` is hidden by the earlier `{}`, which matches wherever it does{}",
                          rules[later]->name, wide.name, always ? "" : ", if the opset allows its rewrite");
      break;
    }
  }
}

}  // namespace graft
