#pragma once

#include "core/match/site.h"

namespace graft {

/// One step of the matcher, in words.
struct TraceStep {
  TraceEvent::Kind kind;
  Span span;
  NodeId node;
  std::string nodeName;
  std::string message;
  /// False where something did not fit.
  bool holds = true;
  /// How many choices are open.
  size_t depth = 0;
  std::vector<Binding> bindings;
};

std::string_view nameOf(TraceEvent::Kind kind);

/// Every step of the search for a match with this root. The last one is the verdict; before it, the list stops at
/// 10,000 steps.
std::vector<TraceStep> traceMatch(const Model& model, const Rule& rule, NodeId root);

}  // namespace graft
