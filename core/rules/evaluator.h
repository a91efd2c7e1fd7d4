#pragma once

#include "core/rules/context.h"
#include "core/rules/syntax.h"

namespace graft {

/// Evaluates compiled expressions over a rule's slots. What cannot be evaluated is Unproven; nothing throws.
class Evaluator {
 public:
  Evaluator(const Context& context, std::vector<Datum>& slots) : context_(context), slots_(&slots) {}

  Datum evaluate(const Expr& expr);
  /// Runs `target = value`. Returns the value, or Unproven where it does not fit the targets.
  Datum assign(const Statement& statement);

  /// Why a condition is false: "`rank(c) == 0` failed, `rank(c)` is 4".
  std::string explainFailure(const Expr& condition);

 private:
  Datum list(const Expr& expr);
  Datum compare(const Expr& expr);
  Datum logic(const Expr& expr);
  Datum index(const Expr& expr);
  Datum slice(const Expr& expr);
  Datum call(const Expr& expr, std::vector<bool> outputs, bool keep);
  Datum callFunction(const Expr& callee, OperatorCall arguments);
  /// These three return Unproven on failure, and else something unbound.
  Datum gatherArguments(const Expr& expr, OperatorCall& call);
  Datum comprehend(const Expr& expr, size_t clause, std::vector<Datum>& items);
  Datum unpack(const Expr& target, const Datum& value);
  Datum withOutputs(const Expr& value, const Expr& targets);
  void describeParts(const Expr& expr, std::vector<std::string>& parts);

  const Context& context_;
  std::vector<Datum>* slots_;
  /// Nested comprehensions could otherwise run for years.
  int64_t stepsLeft_ = 20'000'000;
};

}  // namespace graft
