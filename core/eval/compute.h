#pragma once

#include "core/ops/call.h"

namespace graft {

/// No computed constant may be larger.
constexpr int64_t largestComputedBytes = int64_t{8} << 30U;

/// Whether the call may be replaced by its result once all its inputs are constant. DequantizeLinear never is: its
/// result would undo the quantisation.
bool mayBeComputed(const Call& call);

/// Whether two runs on the same inputs are sure to agree.
bool isDeterministic(const Call& call);

/// The outputs of a call whose inputs are all constant. Throws where they cannot be computed.
std::vector<TensorPtr> compute(const Call& call);

/// The value that `facts` describes, if they leave nothing open.
TensorPtr constantFrom(const Facts& facts);

}  // namespace graft
