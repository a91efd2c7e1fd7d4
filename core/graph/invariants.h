#pragma once

#include "core/graph/model.h"

namespace graft {

/// For the self-check: works out again all that a model keeps up to date through edits, and aborts if it differs.
void checkInvariants(const Model& model);

}  // namespace graft
