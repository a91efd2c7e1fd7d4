// How many sites are left after each line of a rule.
#pragma once

#include <stop_token>

#include "core/graph/model.h"
#include "core/rules/rule.h"

namespace graft {

struct Survivors {
  enum class After : uint8_t { Pattern, Condition, Rewrite };
  /// An equation or a loop; a `require`, or a check in Python; the word `rewrite`.
  Span span;
  size_t sites = 0;
  After after = After::Pattern;
};

/// An equation counts the places where it matches together with the equations that it reads. A `require` counts the
/// sites of the whole pattern that pass it and those before it. `rewrite` counts those that the engine then accepts.
/// As among matches, a site hides the smaller ones inside it. In the order of the text.
std::vector<Survivors> survivorsOf(const Model& model, const Rule& rule, const std::stop_token& stop = {});

}  // namespace graft
