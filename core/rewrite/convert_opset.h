#pragma once

#include "core/graph/model.h"

namespace graft {

/// The name under which a conversion appears among the rules.
constexpr std::string_view conversionName = "convert_opset";

/// Converts all graphs and functions to another version of the standard domain, up or down.
/// Throws, naming the node, and changes nothing where that opset cannot express one.
Edit convertOpset(Model& model, int opset);

}  // namespace graft
