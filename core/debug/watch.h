// Evaluates what a user types, on the bindings of one step of a trace.
#pragma once

#include "core/match/trace.h"

namespace graft {

struct Watched {
  /// Its name is the expression.
  Binding value;
  /// Why it could not be read, if so.
  std::string error;
};

/// Searches again up to that step, so the model must be as it was for the trace. An expression may use the names that
/// are bound there, and the helpers of the rule's file. Once the pattern is in place, its other names are `none`.
std::vector<Watched> watch(const Model& model, const Rule& rule, const Definitions& definitions, NodeId root,
                           NodeId through, size_t step, const std::vector<std::string>& expressions);

}  // namespace graft
