#include "core/edits/literals.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace graft {
namespace {

std::string unquoted(std::string_view word) {
  word = absl::StripAsciiWhitespace(word);
  const bool isQuoted = word.size() > 1 && word.front() == '"' && word.back() == '"';
  return std::string(isQuoted ? word.substr(1, word.size() - 2) : word);
}

TensorPtr parseStrings(std::string_view text) {
  std::vector<std::string_view> words{text};
  if (text.starts_with('[') && text.ends_with(']'))
    words = absl::StrSplit(text.substr(1, text.size() - 2), ',', absl::SkipWhitespace());
  return Tensor::ofStrings({std::ssize(words)}, mapped(words, unquoted));
}

}  // namespace

TensorPtr parseElements(std::string_view text, DataType type) {
  if (type == DataType::String) return parseStrings(text);
  if (!isPlain(type)) fail("Graft cannot read numbers of the type {} from text", nameOf(type));
  const std::vector<std::string_view> words = absl::StrSplit(text, absl::ByAnyChar("[](), \t\n"), absl::SkipEmpty());
  if (words.empty() && !contains(text, '[')) fail("a value is missing");
  const Sizes sizes{std::ssize(words)};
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
