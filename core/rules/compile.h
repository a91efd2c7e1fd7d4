// The stages that turn syntax into rules. Each reports its errors and goes on; a rule with errors must not be run.
#pragma once

#include "core/rules/rule.h"

namespace graft {

Rule compileRule(RuleSyntax syntax, const Definitions& definitions, Diagnostics& diagnostics);

/// Resolves the names in a helper's body.
void compileFunction(Function& function, const Definitions& definitions, Diagnostics& diagnostics);

/// The same for an operator's defaults and body.
void compileOperator(OperatorSyntax& syntax, const Definitions& definitions, Diagnostics& diagnostics);

/// Adds the operators of a file to its definitions. They and its helpers, which must be compiled, may call each other.
void defineOperators(FileSyntax& file, Definitions& definitions, Diagnostics& diagnostics);

/// Fills in a rule's slots, equations, loops and steps.
void compileMatch(const RuleSyntax& syntax, const Definitions& definitions, Rule& rule, Diagnostics& diagnostics);

/// Puts the steps in an order in which each starts from what is already bound, and measures the pattern.
void planSearch(Rule& rule, Diagnostics& diagnostics);

/// Warns of a rule that can never match, or whose `...` drops something.
void lintRule(const Rule& rule, Diagnostics& diagnostics);

/// Warns of a name that occurs once and is nearly that of a line which nothing reads. The rule may have errors.
void lintSpelling(const Rule& rule, Diagnostics& diagnostics);

/// Warns of rules whose every site an earlier one takes.
void lintOrder(const Rules& rules, Diagnostics& diagnostics);

/// Warns of rules that make one of these operators, and do not import it.
void lintImports(const Rules& rules, const std::vector<Op>& declared, Diagnostics& diagnostics);

/// The operators of a set such as `Add | Mul`, whose members may be named sets.
std::vector<Op> operatorsIn(const Pattern& set, const Definitions& definitions, Diagnostics& diagnostics);

/// Checks an operator's name, and gives it its definition.
Op resolveOperator(Op op, Span span, const Definitions& definitions, Diagnostics& diagnostics);

// Both do nothing for an operator without a schema.
/// At least one of `ops` must take `keyword`.
void checkKeyword(const std::vector<Op>& ops, const std::string& keyword, Span span, Diagnostics& diagnostics);
void checkInputCount(const std::vector<Op>& ops, size_t count, Span span, Diagnostics& diagnostics);

}  // namespace graft
