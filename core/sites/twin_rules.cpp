#include "core/sites/twin_rules.h"

#include "core/base/algorithm.h"

namespace graft {

TwinRules::Outline::Outline(const Rule& rule) {
  add(rule.span);
  add(rule.nameSpan);
  for (const Equation& equation : rule.equations) {
    add(equation.span);
    for (const Pattern& target : equation.targets) add(target);
    add(equation.pattern);
  }
  for (const auto* statements : {&rule.conditions, &rule.rewrite}) {
    for (const Statement& statement : *statements) {
      add(statement.span);
      add(statement.value);
      if (statement.isLabel()) add(statement.target);
    }
  }
}

void TwinRules::Outline::add(Span span) {
  if (span.source && std::ranges::none_of(regions, [&](Span region) { return region.contains(span); }))
    regions.push_back(span);
}

void TwinRules::Outline::add(const Pattern& pattern) {
  add(pattern.span);
  add(pattern.head);
  patterns.push_back(&pattern);
  append(ops, pattern.ops);
  ops.emplace_back();
  for (const Pattern& item : pattern.items) add(item);
}

void TwinRules::Outline::add(const Expr& expr) {
  add(expr.span);
  ops.push_back(expr.op);
  if (expr.function && !contains(functions, expr.function)) {
    functions.push_back(expr.function);
    add(expr.function->span);
    add(expr.function->body);
  }
  for (const Expr& item : expr.items) add(item);
}

std::optional<TwinRules> TwinRules::of(const Rule& old, const Rule& now) {
  const auto traits = [](const Rule& rule) {
    return std::tuple(rule.name, rule.lossy, rule.quiet, rule.isPass, rule.hasRewrite, rule.span.source->builtIn);
  };
  if (traits(old) != traits(now) || old.python || now.python) return std::nullopt;
  TwinRules twins(old, now);
  const Outline& a = twins.old_;
  const Outline& b = twins.now_;
  const auto meaning = [](const Pattern* pattern) { return std::pair(pattern->kind, pattern->slot); };
  const bool alike = std::ranges::equal(a.regions, b.regions, {}, &Span::text, &Span::text) && a.ops == b.ops &&
                     std::ranges::equal(a.ops, b.ops, {}, &Op::definition, &Op::definition) &&
                     std::ranges::equal(a.patterns, b.patterns, {}, meaning, meaning) &&
                     std::ranges::equal(a.functions, b.functions, {}, &Function::parameters, &Function::parameters);
  return alike ? std::optional(std::move(twins)) : std::nullopt;
}

bool TwinRules::areInterchangeable() const {
  return std::ranges::equal(old_.regions, now_.regions, [](Span a, Span b) {
    return a.begin == b.begin && a.source->name == b.source->name && a.source->text == b.source->text;
  });
}

Span TwinRules::translated(Span span) const {
  for (size_t i = 0; i < old_.regions.size(); ++i) {
    const Span from = old_.regions[i];
    const Span to = now_.regions[i];
    if (from.contains(span)) return {to.source, to.begin + span.begin - from.begin, to.begin + span.end - from.begin};
  }
  return span.source ? now_.regions[0] : span;
}

void TwinRules::translate(Site& site) const {
  for (Span& call : site.matchedCalls) call = translated(call);
  for (Remedy& remedy : site.remedies) {
    for (Remedy& step : remedy.steps) step.span = translated(step.span);
  }
  for (Remedy& remedy : site.remedies) remedy.span = translated(remedy.span);
  for (Difference& difference : site.differences) {
    const Span moved = translated(difference.span);
    // The words for a slip start with its line.
    if (difference.kind == DifferenceKind::Operand || difference.kind == DifferenceKind::Order) {
      for (std::string* words : {&difference.message, &difference.cause})
        words->replace(0, words->find(" reads "), fmt::format("line {}", moved.line()));
    }
    difference.span = moved;
    const size_t index = std::ranges::find(old_.patterns, difference.pattern) - old_.patterns.begin();
    difference.pattern = index < now_.patterns.size() ? now_.patterns[index] : nullptr;
  }
}

}  // namespace graft
