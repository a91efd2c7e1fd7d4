// How exact is the original? Stochastic arithmetic tells: it is run again with a little noise on each number that it
// rounds. A result that this moves far is not to be had exactly, and another value there is no evidence of a fault.
#pragma once

#include "core/io/model_writer.h"

namespace graft {

/// Enough for a number that lies on a step to have fallen on both sides.
constexpr int noisyRuns = 12;

/// The noise is seeded, and differs from each run of a session to the next. `isInFloat` is for use within inFloat().
Instrument roundingNoise(const Model& model, bool isInFloat = false);

/// Only the error of the kernels for which isApproximated() holds, for a replacement that brings them in.
Instrument approximationNoise(const Model& model, bool isInFloat);

/// Which numbers are inexact, besides those that have underflowed.
struct Inexact {
  bool infinities = false, notNumbers = false;
};

/// Puts `substitute` in the place of each inexact element of these floats and doubles. A result that this changes rests
/// on one. `isInFloat` is as above.
Instrument replacingInexact(const Model& model, std::vector<ValueId> values, double substitute, Inexact inexact,
                            bool isInFloat);

/// Its kernels are exact only to a fixed number of decimals, however small the result.
bool isApproximated(Op op);

}  // namespace graft
