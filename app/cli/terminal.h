// Output for people. Text from a model or a rule file passes through printable(), so it cannot steer the terminal.
#pragma once

#include <string>

#include "core/match/site.h"
#include "core/run/latency.h"
#include "core/verify/verification.h"

namespace graft::cli {

enum class Tone : uint8_t { Plain, Strong, Faint, Good, Near, Bad };

/// Printable text, coloured if standard output is a terminal.
std::string paint(Tone tone, std::string_view text);
inline std::string plain(std::string_view text) { return paint(Tone::Plain, text); }

/// One line on standard output, as it is.
void printLine(std::string_view line = {});
/// A message of any number of lines on standard error.
void printMessage(std::string_view prefix, std::string_view message);
inline void warn(std::string_view message) { printMessage("graft: warning: ", message); }

/// "and 5 more", if there are any.
void printMore(size_t total, size_t shown, std::string_view indent);
void printVerdict(const Verification& verdict);
/// What a model was run on, and whether that was a guess.
void printInputs(const std::string& inputs, bool guessedSizes);
void printLatency(const Latency& latency);

/// "name", or "name in scope".
std::string placeOf(const Site& site);
/// "file:line:column".
std::string positionOf(Span span);
/// The table of a condition that failed.
void printParts(const Difference& difference, std::string_view indent);
void printDifferences(const Site& site, std::string_view indent);

}  // namespace graft::cli
