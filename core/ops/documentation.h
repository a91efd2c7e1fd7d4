// An operator's documentation, for people to read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/graph/op.h"

namespace graft {

struct OperatorDoc {
  /// Markdown, as the specification has it.
  std::string text;
  /// The opset in which this version of the operator appeared.
  int sinceVersion = 0;

  struct Item {
    /// `type` is "float, float16" for a tensor and "ints" for an attribute. `defaultValue` is empty where the schema
    /// gives none.
    std::string name, text, type, defaultValue;
    bool optional = false;
  };
  std::vector<Item> inputs, outputs, attributes;
};

/// Nothing where the operator is unknown, or does not exist in that version of its domain.
std::optional<OperatorDoc> documentationOf(Op op, int opset);

}  // namespace graft
