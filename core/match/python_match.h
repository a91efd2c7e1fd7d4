// For a rule of onnxscript's, onnxscript says what matches. Graft's own search only explains where its pattern does
// not.
#pragma once

#include "core/match/assess.h"

namespace graft {

struct PythonOutcome {
  /// Whether onnxscript has laid the pattern there.
  bool lies = false;
  /// If so, with all its faults; but nothing where the rewrite would change nothing.
  std::optional<Attempt> attempt;
  bool passesCheck = false;
  /// See SearchReport.
  std::string failure;
};

PythonOutcome askPython(const Model& model, const Rule& rule, NodeId root);

/// assess(), for an attempt that Graft's search has laid.
bool assessInPython(const Model& model, Attempt& attempt, const AssessOptions& options);

}  // namespace graft
