#pragma once

#include <limits>

#include "core/graph/tensor.h"

namespace graft {

/// How large the numbers of a tensor of floats are. Masks fill tensors with huge numbers, which must not set the scale
/// for the rest, so they are left out.
struct Magnitudes {
  /// `low` is above `high` where there is no number.
  double low = std::numeric_limits<double>::infinity(), high = -std::numeric_limits<double>::infinity();
  /// About what all but a twentieth of the numbers reach, zeros apart.
  double small = 0;
  /// A number of this magnitude or more is a mask's.
  double masked = 0;

  double largest() const { return low > high ? 0 : std::max(-low, high); }
};

Magnitudes magnitudesOf(DataType type, const std::string& bytes, int64_t count);

}  // namespace graft
