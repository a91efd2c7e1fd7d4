// The checks that the engine makes of every replacement, whatever its rule says.
#pragma once

#include "core/replacement/plan.h"

namespace graft {

/// A value of the model, and the value of a plan that takes its place.
struct Substitution {
  ValueId replaced;
  int value = -1;
  /// The assignment in the rule.
  Span span;
};

struct Objection {
  enum class Kind : uint8_t { Type, Shape, Unproven, Condition };
  Kind kind;
  std::string expected, found, message;
};

/// Objects where the result provably has another type or shape, or drops a broadcast that `removed` may have made.
std::optional<Objection> checkResult(const Plan& plan, const Substitution& result, std::span<const NodeId> removed);

/// Objects where a new node would fail on an empty tensor on which the `matched` ones run. A -1 in a Reshape's target
/// may stand beside no size that can be 0, and is replaced by its number if that is known. A kernel that needs elements
/// may take lengths, but no counts; see SizeKind.
std::optional<Objection> checkEmptyTensors(Plan& plan, const Substitution& result, std::span<const NodeId> matched);

/// Objects where a new node in a function would call that function, also by way of others.
std::optional<Objection> checkRecursion(const Plan& plan, const Substitution& result);

/// A result that would come to depend on itself.
const Substitution* findCycle(const Plan& plan, const std::vector<Substitution>& results);

/// Whether the result only puts back the Identity that keeps a graph output's name.
bool changesNothing(const Plan& plan, const Substitution& result);

}  // namespace graft
