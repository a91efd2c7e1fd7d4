// Moving about in a trace, in both directions.
#pragma once

#include "core/match/trace.h"

namespace graft {

enum class Stride : uint8_t {
  /// The very next step.
  Into,
  /// Past the operands of a call, the inside of an alternative, or the parts of a statement.
  Over,
  /// Past the rest of the call, alternative or statement that the step is in.
  Out,
};

/// Where a stride from a step leads. It stops at the ends.
size_t stepForwards(const Trace& trace, size_t from, Stride stride);
size_t stepBackwards(const Trace& trace, size_t from, Stride stride);

/// Whether the search had to go back from this step, or to give up.
bool isFailure(const TraceStep& step);

/// The first of the failures before which the most had been found to fit.
std::optional<size_t> furthestFailure(const Trace& trace);

}  // namespace graft
