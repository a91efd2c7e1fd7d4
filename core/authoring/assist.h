// Completion and help at a place in rule text. Both read tokens only, so they work in a half-typed rule.
#pragma once

#include "core/rules/rule.h"

namespace graft {

struct Completion {
  /// What replaces the word that has been begun: "Conv", "axis = ".
  std::string text;
  std::string detail;
};

struct Completions {
  /// The offset at which that word starts.
  size_t start = 0;
  /// Those that start with the word, whatever their case; the likeliest first.
  std::vector<Completion> items;
};

/// Offsets count bytes. `definitions` are the sub-patterns and helpers that the file can use.
Completions completionsAt(const std::string& text, size_t offset, const Definitions& definitions);

struct Help {
  /// "Conv(X, W, B?)".
  std::string title;
  std::string text;
  /// An operator's attributes and inputs.
  struct Row {
    std::string name, text;
  };
  std::vector<Row> rows;
};

/// For the operator, attribute, helper, sub-pattern or keyword there.
std::optional<Help> helpAt(const std::string& text, size_t offset, const Definitions& definitions);

}  // namespace graft
