// A graph that a rule matches, and how its pattern lies in it.
#pragma once

#include <set>

#include "core/match/attempt.h"
#include "core/refute/sketch.h"

namespace graft::refute {

struct Specimen {
  Sketch sketch;
  /// For each of the rule's slots, the value that it is bound to, or `absent`.
  std::vector<int> bound;
  /// The node of each call of the pattern. Calls under a star or in a loop have several.
  std::vector<std::pair<const Pattern*, int>> calls;
  /// The alternatives and the equations that the match took.
  std::set<const Pattern*> alternatives;
  std::set<const Equation*> equations;
  /// How each `a if condition else b` went.
  std::set<std::pair<const Expr*, bool>> branches;

  /// The first node of this call, or null.
  const Sketch::Node* nodeOf(const Pattern& call) const;
};

/// The first match in a model that was built from `example`, if there is one.
std::optional<Specimen> findSpecimen(const Model& model, const Example& example, const Rule& rule);

}  // namespace graft::refute
