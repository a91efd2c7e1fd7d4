#include "core/debug/watch.h"

#include "core/base/algorithm.h"
#include "core/match/trace_words.h"
#include "core/rules/compile.h"
#include "core/rules/evaluator.h"
#include "core/rules/token_stream.h"

namespace graft {
namespace {

/// The rule's names as the parameters of a helper, with the arguments that they stand for.
struct Scope {
  std::vector<std::string> names;
  std::vector<Datum> values;
};

Scope scopeAt(const Rule& rule, const std::vector<Datum>& slots, bool patternIsInPlace) {
  Scope scope;
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    const std::string& name = rule.slots[slot].name;
    const bool hasValue = slots[slot].isBound() || (patternIsInPlace && slot < rule.matchSlotCount);
    if (name.empty() || (!hasValue && contains(scope.names, name))) continue;
    scope.names.push_back(name);
    scope.values.push_back(hasValue ? slots[slot] : unproven(fmt::format("`{}` is not bound yet", name)));
  }
  return scope;
}

Watched evaluate(const std::string& expression, Scope scope, const Definitions& definitions, const Context& context) {
  const Source source{"<watch>", expression};
  Diagnostics diagnostics;
  Function function{.parameters = std::move(scope.names)};
  try {
    TokenStream tokens(Span::allOf(source), diagnostics);
    function.body = parseExpression(tokens);
    tokens.skipLineEnds();
    if (!tokens.at(Token::Kind::End)) tokens.expected("the end of the expression");
    compileFunction(function, definitions, diagnostics);
  } catch (const SyntaxError&) {  // NOLINT(bugprone-empty-catch): the diagnostics have it.
  }
  if (diagnostics.errorCount() > 0) return {{expression}, diagnostics.sorted().front().message};
  scope.values.resize(function.slotCount);
  return {describeValue(context, expression, Evaluator(context, scope.values).evaluate(function.body))};
}

}  // namespace

std::vector<Watched> watch(const Model& model, const Rule& rule, const Definitions& definitions, NodeId root,
                           NodeId through, size_t step, const std::vector<std::string>& expressions) {
  std::vector<Watched> results;
  const auto onStep = [&](size_t index, const Context& context, const std::vector<Datum>& slots) {
    if (index != step) return;
    const bool patternIsInPlace = dynamic_cast<const NewValueNames*>(context.planner) != nullptr;
    const Scope scope = scopeAt(rule, slots, patternIsInPlace);
    results = mapped(expressions, [&](const std::string& text) { return evaluate(text, scope, definitions, context); });
  };
  traceMatch(model, rule, root, {through, onStep});
  return results;
}

}  // namespace graft
