#pragma once

#include "core/rules/rule.h"

namespace graft {

/// What a rule's conditions ask of the names and metadata of nodes. A graph that is to match has to bring those along.
struct LabelsRead {
  bool names = false;
  /// The keys that are written out.
  std::vector<std::string> keys;
  /// All texts in the conditions, which are guesses at what they want.
  std::vector<std::string> texts;

  explicit LabelsRead(const Rule& rule);
};

}  // namespace graft
