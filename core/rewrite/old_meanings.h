// Operators of old opsets whose meaning a newer one has to spell out in several nodes. No rule can do that, since
// rules know only the newest meanings.
#pragma once

#include "core/replacement/plan.h"

namespace graft {

/// Whether that goes for this node's call on its way to `opset`.
bool needsSpellingOut(const Call& old, int opset);

/// Its one result, in a plan for `opset`. Throws where an attribute comes from a function's caller.
Datum spellOut(Plan& plan, const Call& old, int opset);

}  // namespace graft
