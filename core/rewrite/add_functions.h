#pragma once

#include "core/rewrite/driver.h"

namespace graft {

/// Gives the model a function for each declared operator that it uses, so that any runtime can run it. Nodes whose
/// bodies come out differently, as for another element type, call one with a number after its name. It makes one edit
/// or none, and warns of that and of operators that have no body. Throws, and changes nothing, where the model's opset
/// cannot express a body.
Rewrites addFunctions(Model& model);

}  // namespace graft
