// The words of the rule language, and what a line of it looks like.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace graft {

struct Keyword {
  /// Where it may stand.
  enum class Place : uint8_t { File, Rule, Pattern, Expression };
  std::string_view name;
  Place place;
  std::string_view usage, doc;
};

std::span<const Keyword> keywords();
const Keyword* keywordNamed(std::string_view name);

/// A stretch of a line that has a colour of its own. Offsets count bytes.
struct Coloured {
  enum class Kind : uint8_t { Keyword, Operator, Helper, Type, Number, Text, Comment, Argument };
  Kind kind;
  uint32_t begin = 0, end = 0;
};

/// In order. No token spans lines, so each line is coloured on its own, whatever errors the others have.
std::vector<Coloured> colourLine(std::string_view line);

}  // namespace graft
