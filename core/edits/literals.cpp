#include "core/edits/literals.h"

#include <absl/strings/ascii.h>

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace graft {
namespace {

struct Words {
  std::vector<std::string_view> items;
  Sizes sizes;
};

/// That of the first word. A text may hold spaces, and in quotes any sign.
size_t lengthOfWord(std::string_view text, bool isText) {
  const size_t start = isText && text.starts_with('"') ? text.find('"', 1) : 0;
  return std::min(text.find_first_of(isText ? ",]" : "[](), \t\n", start), text.size());
}

Words wordsOf(std::string_view text, bool areTexts) {
  constexpr int64_t unseen = -1;
  const auto require = [&](bool holds) {
    if (!holds) fail("the brackets in `{}` give no shape", text);
  };
  Words words{.sizes = {unseen}};
  // How many items each open list has so far. The whole text is one.
  Sizes open{0};
  size_t wordDepth = 0;
  for (std::string_view rest = text; !rest.empty();) {
    size_t length = 1;
    if (rest[0] == '[' || (rest[0] == '(' && !areTexts)) {
      ++open.back();
      open.push_back(0);
      if (open.size() > words.sizes.size()) words.sizes.push_back(unseen);
    } else if (rest[0] == ']' || (rest[0] == ')' && !areTexts)) {
      const int64_t known = std::exchange(words.sizes[open.size() - 1], open.back());
      require(open.size() > 1 && (known == unseen || known == open.back()));
      open.pop_back();
    } else if (rest[0] != ',' && !absl::ascii_isspace(static_cast<unsigned char>(rest[0]))) {
      length = lengthOfWord(rest, areTexts);
      require(words.items.empty() || wordDepth == open.size());
      wordDepth = open.size();
      words.items.push_back(rest.substr(0, length));
      ++open.back();
    }
    rest.remove_prefix(length);
  }
  require(open.size() == 1 && (words.items.empty() || wordDepth == words.sizes.size()));
  if (open[0] == 0) fail("a value is missing");
  words.sizes[0] = open[0];
  if (words.sizes.size() > 1 && open[0] == 1) words.sizes.erase(words.sizes.begin());
  return words;
}

}  // namespace

std::string parseText(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const bool isQuoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
  return std::string(isQuoted ? text.substr(1, text.size() - 2) : text);
}

TensorPtr parseElements(std::string_view text, DataType type) {
  const bool areTexts = type == DataType::String;
  if (areTexts && !(text.starts_with('[') && text.ends_with(']'))) return Tensor::ofStrings({1}, {parseText(text)});
  if (!areTexts && !isPlain(type)) fail("Graft cannot read numbers of the type {} from text", nameOf(type));
  const auto [words, sizes] = wordsOf(text, areTexts);
  if (areTexts) return Tensor::ofStrings(sizes, mapped(words, parseText));
  const auto require = [&](bool holds, std::string_view word) {
    if (!holds) fail("`{}` is not a value of the type {}", word, nameOf(type));
  };
  if (isFloat(type)) {
    return Tensor::ofNumbers(type, sizes, mapped(words, [&](std::string_view word) {
                               const std::optional<double> number = parseReal(word);
                               require(number && std::isfinite(*number) == std::isfinite(roundedTo(type, *number)),
                                       word);
                               return *number;
                             }));
  }
  const Sizes numbers = mapped(words, [&](std::string_view word) {
    const std::string lower = lowerCase(word);
    if (type == DataType::Bool && oneOf(lower, {"true", "false"})) return int64_t{lower == "true" ? 1 : 0};
    const std::optional<int64_t> number = parseInteger(word);
    require(number && (*number >= 0 || type != DataType::UInt64), word);
    return *number;
  });
  TensorPtr tensor = Tensor::ofIntegers(type, sizes, numbers);
  const Sizes kept = tensor->integers();
  for (size_t i = 0; i < kept.size(); ++i)
    require(kept[i] == numbers[i] && (type != DataType::Bool || kept[i] == 0 || kept[i] == 1), words[i]);
  return tensor;
}

}  // namespace graft
