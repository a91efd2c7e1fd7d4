// A run knows the values of the main graph, by their names.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// Throws where the main graph has no such value.
ValueId findValue(const Model& model, const std::string& name);

/// Throws for a value that is gone, or lies in a body or a function: its name may be that of another in the main graph.
const std::string& nameInRun(const Model& model, ValueId id);

}  // namespace graft
