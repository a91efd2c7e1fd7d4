// A declared operator as it is compiled. Nodes keep it when its file is long gone, so it has its own copy of all that
// it needs.
#pragma once

#include <list>

#include "core/ops/definition.h"
#include "core/rules/rule.h"

namespace graft {

/// Every OperatorDefinition is one.
struct DeclaredOperator : OperatorDefinition {
  /// Its statements and the bodies of its helpers, which all spans point into.
  Source source;
  std::list<Function> functions;
  std::vector<Statement> body;
  /// The name of each slot. The inputs come first, and then the attributes.
  std::vector<std::string> slots;
  std::vector<int> outputSlots;
  /// How deep evaluating it may recurse, in levels of an expression.
  int height = 0;

  static const DeclaredOperator& of(Op op) { return static_cast<const DeclaredOperator&>(*op.definition()); }
};

/// Those that the rules' files declare or import. Of two with one name, that of the earlier rule.
std::vector<Op> operatorsDeclaredFor(const Rules& rules);

/// The slots that a compiled body assigns and does not read, in order.
std::vector<int> outputSlotsOf(const OperatorSyntax& syntax, Diagnostics& diagnostics);

/// Its attributes have the types of their defaults. Its inputs take the types that the body's operators do.
Schema schemaOf(const OperatorSyntax& syntax, const std::vector<int>& outputSlots, Diagnostics& diagnostics);

}  // namespace graft
