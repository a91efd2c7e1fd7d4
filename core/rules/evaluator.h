#pragma once

#include <functional>

#include "core/rules/context.h"
#include "core/rules/syntax.h"

namespace graft {

/// Evaluates compiled expressions over a rule's slots. What cannot be evaluated is Unproven; nothing throws.
class Evaluator {
 public:
  Evaluator(const Context& context, std::vector<Datum>& slots) : context_(context), slots_(&slots) {}

  /// Gets each part of an expression with its value, inner parts first. `depth` counts the parts around it, and `calls`
  /// the `def` helpers among them. Of a comprehension it gets the list that it runs over, and the result.
  using Watcher = std::function<void(const Expr& part, const Datum& value, int depth, int calls)>;
  void watch(const Watcher* watcher) { watcher_ = watcher; }

  Datum evaluate(const Expr& expr) { return watcher_ ? watched(expr) : compute(expr); }
  /// Runs `target = value`. Returns the value, or Unproven where it does not fit the targets.
  Datum assign(const Statement& statement);

 private:
  Datum compute(const Expr& expr);
  Datum watched(const Expr& expr);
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
  Datum label(const Statement& statement);
  Datum withOutputs(const Expr& value, const Expr& targets);

  const Context& context_;
  std::vector<Datum>* slots_;
  const Watcher* watcher_ = nullptr;
  int depth_ = 0, calls_ = 0;
  /// Nested comprehensions could otherwise run for years.
  int64_t stepsLeft_ = 20'000'000;
};

}  // namespace graft
