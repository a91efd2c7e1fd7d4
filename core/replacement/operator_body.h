// Evaluates the body of a declared operator into a Plan. Callers use inferBody() and expandBody() of ops/definition.h.
#pragma once

#include "core/ops/definition.h"

namespace graft {

std::vector<Facts> inferByPlan(const Call& call);
std::vector<AddedNode> expandByPlan(const Call& call, const BodyPlace& place);

}  // namespace graft
