#pragma once

#include <limits>

#include "core/graph/model.h"

namespace graft {

/// What the elements of a value can be, as far as the nodes just above it tell.
struct ValueRange {
  double low = -std::numeric_limits<double>::infinity(), high = std::numeric_limits<double>::infinity();
  /// They are whole numbers, even if the type is a float.
  bool isWhole = false;
  /// It comes through learned weights or an operator that is not followed, so the true range may be much narrower.
  bool isGuess = false;

  bool isOpen() const;
};

ValueRange rangeOf(const Model& model, ValueId value);

}  // namespace graft
