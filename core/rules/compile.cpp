// Resolves the names in expressions, and puts the stages together.
#include "core/rules/compile.h"

#include <filesystem>
#include <limits>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/schema.h"
#include "core/rules/helpers.h"
#include "core/rules/python_habits.h"

namespace graft {
namespace {

using Kind = Expr::Kind;

class Resolver {
 public:
  Resolver(std::vector<Slot>& slots, const Definitions& definitions, Diagnostics& diagnostics)
      : slots_(slots), definitions_(definitions), diagnostics_(diagnostics), matched_(slots.size()) {
    for (int i = 0; i < std::ssize(slots); ++i) visible_.emplace_back(slots[i].name, i);
  }

  /// With `replaces`, a matched name keeps its slot, and the result says whether there was one.
  bool statement(Statement& item, bool replaces) {
    inCondition_ = item.isRequire;
    value(item.value);
    if (item.isLabel()) {
      for (Expr& argument : std::span(item.target.items).subspan(1)) value(argument);
      return false;
    }
    return !item.isRequire && target(item.target, replaces);
  }

  void value(Expr& expr) {
    if (expr.kind == Kind::Name) {
      name(expr);
      if (expr.kind == Kind::Helper && expr.text == "opset") expr = {Kind::Call, expr.span, {expr}};
      if (expr.kind == Kind::Helper || expr.kind == Kind::Function) {
        diagnostics_.error(expr.span, "`{0}` is a helper; call it, as in `{0}(x)`", expr.text);
      }
    } else if (expr.kind == Kind::Operator) {
      // A model's function may well have a name such as `local.f`.
      const std::string& domain = expr.op.domain();
      const bool followsName = !domain.empty() && find(domain.substr(0, domain.find('.'))) >= 0;
      if (!followsName || !rejectMember(expr.op, expr.span, diagnostics_))
        expr.op = resolveOperator(expr.op, expr.span, definitions_, diagnostics_);
    } else if (expr.kind == Kind::Call) {
      call(expr);
    } else if (expr.kind == Kind::Comprehension) {
      const size_t outer = visible_.size();
      for (size_t i = 1; i < expr.items.size(); ++i) value(expr.items[i]);
      value(expr.items[0]);
      visible_.resize(outer);
    } else if (expr.kind == Kind::For) {
      value(expr.items[1]);
      target(expr.items[0], false);
    } else {
      for (Expr& item : expr.items) value(item);
    }
  }

 private:
  int find(const std::string& name) const {
    const auto found =
        std::find_if(visible_.rbegin(), visible_.rend(), [&](const auto& entry) { return entry.first == name; });
    return found == visible_.rend() ? -1 : found->second;
  }

  bool target(Expr& expr, bool replaces) {
    if (expr.kind != Kind::Name) {
      if (std::ranges::count(expr.items, Kind::Star, &Expr::kind) > 1)
        diagnostics_.error(expr.span, "only one target can have a `*`");
      bool any = false;
      for (Expr& item : expr.items) any |= target(item, replaces);
      return any;
    }
    expr.kind = Kind::Slot;
    expr.slot = find(expr.text);
    if (replaces && expr.slot >= 0 && std::cmp_less(expr.slot, matched_)) return true;
    expr.slot = static_cast<int>(slots_.size());
    slots_.push_back({expr.text});
    visible_.emplace_back(expr.text, expr.slot);
    return false;
  }

  void name(Expr& expr) {
    const std::string& text = expr.text;
    const auto set = definitions_.patterns.find(text);
    if (expr.slot = find(text); expr.slot >= 0) {
      expr.kind = Kind::Slot;
    } else if (const auto function = definitions_.functions.find(text); function != definitions_.functions.end()) {
      expr.kind = Kind::Function;
      expr.function = function->second;
    } else if (set != definitions_.patterns.end() && set->second->isOperatorSet) {
      expr.kind = Kind::List;
      for (const Op op :
           operatorsIn({.kind = Pattern::Kind::Name, .span = expr.span, .text = text}, definitions_, diagnostics_)) {
        expr.items.push_back({.kind = Kind::Operator, .span = expr.span, .op = op});
      }
    } else if (expr.helper = helperNamed(text); expr.helper) {
      expr.kind = Kind::Helper;
    } else if (const auto type = dataTypeNamed(text)) {
      expr.kind = Kind::Type;
      expr.type = *type;
    } else if (text == "true" || text == "false") {
      expr.kind = Kind::Bool;
      expr.number.whole = text == "true" ? 1 : 0;
    } else if (text == "inf") {
      expr.kind = Kind::Real;
      expr.number.real = std::numeric_limits<double>::infinity();
    } else {
      expr.kind = Kind::None;
      if (text != "none") diagnostics_.error(expr.span, "unknown name `{}`{}", text, suggestion(text, knownNames()));
    }
  }

  std::vector<std::string> knownNames() const {
    std::vector<std::string> names = mapped(visible_, [](const auto& entry) { return entry.first; });
    std::erase(names, "");
    for (const auto& [name, function] : definitions_.functions) names.push_back(name);
    for (const Helper& helper : helpers()) names.emplace_back(helper.name);
    append(names, dataTypeNames());
    return names;
  }

  void call(Expr& expr) {
    Expr& callee = expr.items[0];
    const auto errors = diagnostics_.errorCount();
    if (callee.kind == Kind::Name) {
      name(callee);
    } else {
      value(callee);
    }
    // Nothing of an unknown domain can be computed, so a condition that calls it would be about nothing.
    if (inCondition_ && callee.kind == Kind::Operator && newestOpset(callee.op.domain()) == 0 &&
        !callee.op.definition() && diagnostics_.errorCount() == errors)
      rejectMember(callee.op, callee.span, diagnostics_);
    size_t positional = 0;
    size_t keywords = 0;
    bool starred = false;
    for (Expr& argument : std::span(expr.items).subspan(1)) {
      value(argument);
      starred |= argument.kind == Kind::Star || argument.kind == Kind::DoubleStar;
      if (argument.kind == Kind::Keyword) {
        ++keywords;
        checkKeywordOf(callee, argument);
      } else if (argument.kind != Kind::Star && argument.kind != Kind::DoubleStar) {
        ++positional;
        if (callee.kind == Kind::Operator) checkInputCount({callee.op}, positional, argument.span, diagnostics_);
      }
    }
    if (starred || (!callee.function && !callee.helper)) return;
    const size_t least = callee.function ? callee.function->parameters.size() : callee.helper->required;
    const size_t most = callee.function ? least : callee.helper->variadic ? SIZE_MAX : callee.helper->parameters.size();
    if (positional + keywords < least || positional + keywords > most) {
      diagnostics_.error(expr.span, "`{}` is called as `{}({})`", callee.text, callee.text, join(parametersOf(callee)));
    }
  }

  static const std::vector<std::string>& parametersOf(const Expr& callee) {
    return callee.function ? callee.function->parameters : callee.helper->parameters;
  }

  void checkKeywordOf(const Expr& callee, const Expr& keyword) {
    if (callee.kind == Kind::Operator && keyword.text != "_outputs") {
      checkKeyword({callee.op}, keyword.text, keyword.span, diagnostics_);
    } else if ((callee.function || callee.helper) && !contains(parametersOf(callee), keyword.text)) {
      diagnostics_.error(keyword.span, "`{}` has no parameter `{}`{}", callee.text, keyword.text,
                         suggestion(keyword.text, parametersOf(callee)));
    }
  }

  std::vector<Slot>& slots_;
  const Definitions& definitions_;
  Diagnostics& diagnostics_;
  size_t matched_;
  bool inCondition_ = false;
  std::vector<std::pair<std::string, int>> visible_;
};

void compileExample(Example& example, const Definitions& definitions, Diagnostics& diagnostics) {
  std::vector<Slot> slots = mapped(example.inputs, [](const ExampleInput& input) { return Slot{input.name}; });
  Resolver resolver(slots, definitions, diagnostics);
  for (Statement& statement : example.body) resolver.statement(statement, false);
  example.slots = mapped(slots, &Slot::name);
}

}  // namespace

void compileFunction(Function& function, const Definitions& definitions, Diagnostics& diagnostics) {
  std::vector<Slot> slots = mapped(function.parameters, [](const std::string& name) { return Slot{name}; });
  Resolver(slots, definitions, diagnostics).value(function.body);
  function.slotCount = slots.size();
}

void compileOperator(OperatorSyntax& syntax, const Definitions& definitions, Diagnostics& diagnostics) {
  std::vector<Slot> slots;
  for (OperatorParameter& parameter : syntax.parameters) {
    std::vector<Slot> none;
    if (parameter.fallback) Resolver(none, definitions, diagnostics).value(*parameter.fallback);
    slots.push_back({parameter.name});
  }
  Resolver resolver(slots, definitions, diagnostics);
  for (Statement& statement : syntax.body) resolver.statement(statement, false);
  syntax.slots = mapped(slots, &Slot::name);
}

Rule compileRule(RuleSyntax syntax, const Definitions& definitions, Diagnostics& diagnostics) {
  Rule rule{.name = syntax.name,
            .doc = syntax.doc,
            .topic = std::filesystem::path(syntax.span.source->name).stem().string(),
            .span = syntax.span,
            .nameSpan = syntax.nameSpan,
            .rewriteSpan = syntax.rewriteSpan,
            .lossy = syntax.lossy,
            .quiet = syntax.quiet,
            .isPass = syntax.isPass,
            .hasRewrite = syntax.hasRewrite,
            .conditions = std::move(syntax.conditions),
            .rewrite = std::move(syntax.rewrite),
            .examples = std::move(syntax.examples),
            .declared = definitions.operators};
  if (rule.isPass || syntax.match.empty()) return rule;
  const size_t errorsBefore = diagnostics.errorCount();
  compileMatch(syntax, definitions, rule, diagnostics);
  if (diagnostics.errorCount() == errorsBefore) planSearch(rule, diagnostics);

  Resolver resolver(rule.slots, definitions, diagnostics);
  for (Statement& statement : rule.conditions) resolver.statement(statement, false);
  bool replaces = false;
  for (Statement& statement : rule.rewrite) replaces |= resolver.statement(statement, true);
  if (rule.hasRewrite && !replaces)
    diagnostics.error(rule.rewriteSpan, "this rewrite assigns no name of the match, so it changes nothing");
  for (Example& example : rule.examples) compileExample(example, definitions, diagnostics);
  if (!rule.span.source->builtIn) lintSpelling(rule, diagnostics);
  if (diagnostics.errorCount() == errorsBefore && !rule.span.source->builtIn) lintRule(rule, diagnostics);
  return rule;
}

}  // namespace graft
