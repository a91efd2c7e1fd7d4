// Conditions on constants of any size. Their data is read in pieces, and never held whole.
#pragma once

#include <functional>

#include "core/rules/context.h"

namespace graft {

/// Whether it is a constant with too many elements for a list.
bool isLargeConstant(const Context& context, const Datum& value);

/// Passes the elements of a constant or a list to `visit` until that returns false. Returns Unproven where it cannot,
/// and else something unbound.
Datum forEachElement(const Context& context, const Datum& value, const std::function<bool(const Datum&)>& visit);

}  // namespace graft
