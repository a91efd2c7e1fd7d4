// Checks what a rule says of an operator against its schema.
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/form.h"
#include "core/ops/runtime_schemas.h"
#include "core/rules/compile.h"
#include "core/rules/python_habits.h"

namespace graft {
namespace {

void checkOperator(Op op, Span span, Diagnostics& diagnostics) {
  if (rejectModuleName(op, span, diagnostics) || newestOpset(op.domain()) == 0 || newestForm(op)) return;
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

}  // namespace

std::vector<Op> operatorsIn(const Pattern& set, const Definitions& definitions, Diagnostics& diagnostics) {
  std::vector<Op> ops;
  std::unordered_set<const NamedPattern*> seen;
  // A stack of its own, since a chain of named sets may be of any length.
  std::vector<std::pair<const Pattern*, const Definitions*>> pending;
  pending.emplace_back(&set, &definitions);
  while (!pending.empty()) {
    const Pattern& next = *pending.back().first;
    const Definitions* home = pending.back().second;
    pending.pop_back();
    if (next.kind == Pattern::Kind::Operators || next.kind == Pattern::Kind::String) {
      const Op op = next.ops.empty() ? Op(next.text) : next.ops[0];
      addOnce(ops, resolveOperator(op, next.span, *home, diagnostics));
    } else if (next.kind == Pattern::Kind::Either) {
      for (size_t i = next.items.size(); i > 0; --i) pending.emplace_back(&next.items[i - 1], home);
    } else if (const auto found = home->patterns.find(next.text);
               found != home->patterns.end() && found->second->isOperatorSet) {
      if (seen.insert(found->second).second) pending.emplace_back(&found->second->body, home->homes.at(found->second));
    } else if (next.kind == Pattern::Kind::Name && next.text == "_") {
      addOnce(ops, Op::any());
    } else {
      diagnostics.error(next.span, "expected an operator, or a set made with `ops`");
    }
  }
  return ops;
}

Op resolveOperator(Op op, Span span, const Definitions& definitions, Diagnostics& diagnostics) {
  op = definitions.declared(op);
  checkOperator(op, span, diagnostics);
  if (newestForm(op) || span.text().ends_with('"')) return op;
  std::vector<std::string> siblings;
  for (const Op other : definitions.operators) {
    if (other.domain() == op.domain()) siblings.push_back(other.type());
  }
  if (const std::string hint = suggestion(op.type(), siblings); !hint.empty())
    diagnostics.warning(span, "`{}` is not declared{}", op.name(), hint);
  return op;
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
