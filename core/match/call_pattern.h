// What the search and its bound both need to know of a call. Private to core/match.
#pragma once

#include <algorithm>
#include <span>

#include "core/graph/model.h"
#include "core/rules/syntax.h"

namespace graft {

/// A missing node, or one in the way, is sought along so many inputs.
constexpr int mostBypassedInputs = 4;

inline std::span<const Pattern> positionalOf(const Pattern& call) {
  return {call.items.begin(), std::ranges::find(call.items, Pattern::Kind::Keyword, &Pattern::kind)};
}

inline size_t starsIn(std::span<const Pattern> patterns) {
  return std::ranges::count(patterns, Pattern::Kind::Star, &Pattern::kind);
}

/// Whether it stands for a constant or an option, rather than for data that flows through the node.
inline bool isParameter(const Pattern& pattern) {
  using enum Pattern::Kind;
  if (pattern.kind == Both) return std::ranges::any_of(pattern.items, isParameter);
  if (pattern.kind == Either) return std::ranges::all_of(pattern.items, isParameter);
  return pattern.kind != Call && pattern.kind != Name && pattern.kind != Any && pattern.kind != Typed;
}

inline std::span<const ValueId> withoutOmitted(const std::vector<ValueId>& values) {
  std::span<const ValueId> kept = values;
  while (!kept.empty() && !kept.back()) kept = kept.first(kept.size() - 1);
  return kept;
}

}  // namespace graft
