// Checks what a rule says of an operator against its schema.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/form.h"
#include "core/ops/runtime_schemas.h"
#include "core/rules/compile.h"

namespace graft {
namespace {

void collectOperators(const Pattern& set, const Definitions& definitions, std::vector<const NamedPattern*>& open,
                      std::vector<Op>& ops, Diagnostics& diagnostics) {
  if (set.kind == Pattern::Kind::Operators || set.kind == Pattern::Kind::String) {
    const Op op = set.ops.empty() ? Op(set.text) : set.ops[0];
    checkOperator(op, set.span, diagnostics);
    addOnce(ops, op);
  } else if (set.kind == Pattern::Kind::Either) {
    for (const Pattern& item : set.items) collectOperators(item, definitions, open, ops, diagnostics);
  } else if (const auto found = definitions.patterns.find(set.text);
             found != definitions.patterns.end() && found->second->isOperatorSet) {
    if (contains(open, found->second)) return;
    open.push_back(found->second);
    collectOperators(found->second->body, *definitions.homes.at(found->second), open, ops, diagnostics);
  } else {
    diagnostics.error(set.span, "expected an operator, or a set made with `ops`");
  }
}

}  // namespace

std::vector<Op> operatorsIn(const Pattern& set, const Definitions& definitions, Diagnostics& diagnostics) {
  std::vector<Op> ops;
  std::vector<const NamedPattern*> open;
  collectOperators(set, definitions, open, ops, diagnostics);
  return ops;
}

void checkOperator(Op op, Span span, Diagnostics& diagnostics) {
  if (newestOpset(op.domain()) == 0 || newestForm(op)) return;
  // Quoting says that the name is meant as it is: runtimes put operators of their own in the standard domain.
  if (span.text().ends_with('"')) return;
  if (op.domain() == runtimeDomain) {
    // Graft's table has only the common ones.
    const std::string hint = suggestion(op.type(), operatorNames(runtimeDomain));
    if (!hint.empty()) diagnostics.warning(span, "Graft does not know `{}`{}", op.name(), hint);
    return;
  }
  const std::string hint = oneOf(op.type(), {"None", "True", "False"})
                               ? fmt::format("; did you mean `{}`?", lowerCase(op.type()))
                               : suggestion(op.type(), operatorNames(op.domain()));
  diagnostics.error(span, "unknown operator `{}`{}", op.name(), hint);
}

void checkKeyword(const std::vector<Op>& ops, const std::string& keyword, Span span, Diagnostics& diagnostics) {
  std::vector<std::string> names;
  for (const Op op : ops) {
    const Form* form = newestForm(op);
    if (!form || form->find(keyword)) return;
    for (const Operand& operand : form->operands) {
      if (operand.position != 0) addOnce(names, operand.name);
    }
  }
  if (ops.empty()) return;
  std::string hint = suggestion(keyword, names);
  if (hint.empty() && !names.empty()) hint = "; it has " + joinWords(names, "and");
  span.end = span.begin + keyword.size();
  diagnostics.error(span, "{} has no attribute or input `{}`{}", joinWords(mapped(ops, &Op::name), "or"), keyword,
                    hint);
}

void checkInputCount(const std::vector<Op>& ops, size_t count, Span span, Diagnostics& diagnostics) {
  size_t most = 0;
  for (const Op op : ops) {
    const Form* form = newestForm(op);
    if (!form || form->isVariadic()) return;
    most = std::max(most, form->newest->inputs.size());
  }
  if (ops.empty() || count <= most) return;
  diagnostics.error(span, "{} takes at most {}; attributes need their keyword", joinWords(mapped(ops, &Op::name), "or"),
                    counted(most, "input"));
}

}  // namespace graft
