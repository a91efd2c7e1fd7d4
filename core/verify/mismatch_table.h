#pragma once

#include "core/verify/verification.h"

namespace graft {

/// Both results of a mismatch for people to read: the worst element, and those around it.
struct MismatchTable {
  struct Row {
    std::vector<std::string> cells;
    /// Whether the two results differ in the digits shown.
    bool differs = false;
  };

  /// "y: float 2×6", with both types where they differ.
  std::string title;
  /// The element, each input of the same shape, and the results before and after.
  std::vector<std::string> columns;
  std::vector<Row> rows;
  size_t worstRow = 0;
  /// The other inputs: "k = [1, 2]".
  std::vector<std::string> otherInputs;
};

MismatchTable tableOf(const Mismatch& mismatch);

}  // namespace graft
