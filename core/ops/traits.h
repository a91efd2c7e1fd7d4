// Properties of operators that their schemas do not state.
#pragma once

#include "core/graph/op.h"

namespace graft {

/// The order of its inputs does not matter.
bool isCommutative(Op op);
/// All its inputs are broadcast against each other.
bool isBroadcasting(Op op);
/// Its first output has the type and shape of its first input.
bool keepsTypeAndShape(Op op);
bool isReduction(Op op);
/// It slides a window, with `pads`, `strides` and `auto_pad`.
bool slidesWindow(Op op);
/// Two runs on the same inputs may differ. That holds for Dropout only while it trains.
bool isRandom(Op op);

}  // namespace graft
