// Splits a rule file into tokens.
#pragma once

#include "core/rules/diagnostic.h"

namespace graft {

struct Token {
  enum class Kind : uint8_t { Name, Number, String, Symbol, LineEnd, End };
  Kind kind;
  Span span;
  std::string_view text;
};

/// The bodies of rules are most of a file, and an outline needs only their braces.
enum class RuleBodies : uint8_t { Read, Skipped };

/// Ends with an End token. A LineEnd stands only where a line break or `;` ends a statement.
std::vector<Token> tokenize(Span part, Diagnostics& diagnostics, RuleBodies bodies = RuleBodies::Read);

/// The text that a String token stands for.
std::string unquoted(std::string_view token);

}  // namespace graft
