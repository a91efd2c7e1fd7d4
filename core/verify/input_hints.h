#pragma once

#include "core/graph/model.h"

namespace graft {

/// What the readers of a value say of its sensible contents.
struct InputHints {
  /// The size of the smallest table that it indexes.
  std::optional<int64_t> indexLimit;
  /// That of one whose size is symbolic.
  Dim indexedSize;
  /// It indexes a rotary cache, which has at least a row for each token.
  bool indexesTokens = false;
  bool isRotaryCache = false;
  /// It must hold this length, which a kernel trusts.
  std::optional<Dim> length;
  bool divides = false;
  /// The constants that it is compared with.
  std::vector<double> comparedWith;
  /// A comparison turns just above its constant, as `x > 0` does, and not just below.
  bool isOrderedAbove = false;
};

/// Adds what the readers say in the model as it is now.
void addHints(InputHints& hints, const Model& model, ValueId start);

}  // namespace graft
