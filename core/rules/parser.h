#pragma once

#include "core/rules/syntax.h"

namespace graft {

/// The version of the rule language, as in `graft 1`.
constexpr int languageVersion = 1;

/// Parses a rule file. After an error it goes on with the next statement, and leaves out the rule concerned.
FileSyntax parseFile(const Source& source, Diagnostics& diagnostics);

/// The same, but it leaves out what stands between the braces of each rule, and so misses the errors there.
FileSyntax parseOutline(const Source& source, Diagnostics& diagnostics);

/// The whole of a rule of an outline.
RuleSyntax parseRule(Span span, Diagnostics& diagnostics);

/// The name of the source of a one-line search.
constexpr std::string_view querySourceName = "<query>";

/// Parses a one-line search, a pattern or equations, as a file with one rule named `query`.
FileSyntax parseQuery(const Source& source, Diagnostics& diagnostics);

}  // namespace graft
