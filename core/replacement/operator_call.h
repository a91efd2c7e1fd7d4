#pragma once

#include "core/ops/call.h"
#include "core/rules/context.h"

namespace graft {

/// A node's call, in its newest form, as a rewrite would write it. `outputs` says which are wanted.
OperatorCall operatorCallOf(const Call& newest, std::vector<bool> outputs);

}  // namespace graft
