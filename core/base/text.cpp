#include "core/base/text.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "core/base/error.h"

namespace graft {
namespace {

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (bigEndian) simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
  std::string text(simdutf::utf8_length_from_utf16le(units.data(), units.size()), '\0');
  if (simdutf::convert_utf16le_to_utf8(units.data(), units.size(), text.data()) != text.size())
    fail("the text starts as UTF-16 but is not valid UTF-16; save it as UTF-8");
  return text;
}

bool isControl(char32_t c) { return c < 0x20 || (c >= 0x7F && c < 0xA0); }

/// Unicode's Bidi_Control, and the separators of lines and paragraphs.
bool isDirectionMark(char32_t c) {
  return c == 0x061C || c == 0x200E || c == 0x200F || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

std::string escaped(std::string_view text, bool alsoControls) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    if (const size_t plain = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }) - text.begin()) {
      result += text.substr(0, plain);
      text.remove_prefix(plain);
      continue;
    }
    const auto lead = static_cast<uint8_t>(text[0]);
    std::array<char32_t, 4> decoded{lead};
    const std::string_view bytes = text.substr(0, std::clamp(std::countl_one(lead), 1, 4));
    const bool isValid = lead < 0x80 || simdutf::convert_utf8_to_utf32(bytes.data(), bytes.size(), decoded.data()) == 1;
    if (!isValid || isControl(decoded[0])) {
      alsoControls ? result += fmt::format("\\x{:02x}", lead) : result += text[0];
      text.remove_prefix(1);
      continue;
    }
    isDirectionMark(decoded[0]) ? result += fmt::format("\\u{:04x}", uint32_t{decoded[0]}) : result += bytes;
    text.remove_prefix(bytes.size());
  }
  return result;
}

template <class Number>
std::optional<Number> parseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Edits between two words, where swapping neighbours counts as one.
size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string decodeText(std::string_view bytes) {
  const bool isUtf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text = isUtf16 ? fromUtf16(bytes.substr(2), bytes[0] == '\xFE')
                             : std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

std::string printable(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) ? std::string(text)
                                                                                : escaped(text, true);
}

std::string withDirectionMarksEscaped(std::string_view text) {
  return simdutf::validate_ascii(text.data(), text.size()) ? std::string(text) : escaped(text, false);
}

std::optional<int64_t> parseInteger(std::string_view text) { return parseWhole<int64_t>(text); }

std::optional<double> parseReal(std::string_view text) { return parseWhole<double>(text); }

size_t characterCount(std::string_view text) { return simdutf::count_utf8(text.data(), text.size()); }

std::string lowerCase(std::string_view text) { return absl::AsciiStrToLower(text); }

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string joinWords(const std::vector<std::string>& words, std::string_view conjunction) {
  if (words.size() < 2) return join(words);
  return fmt::format("{} {} {}", fmt::join(words.begin(), words.end() - 1, ", "), conjunction, words.back());
}

std::string counted(size_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::string withArticle(std::string_view noun) {
  const bool vowel = !noun.empty() && std::string_view("AEIOUaeiou").find(noun[0]) != std::string_view::npos;
  return fmt::format("{} {}", vowel ? "an" : "a", noun);
}

std::string byteSize(uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes);
  for (const char* unit : {"kB", "MB", "GB"}) {
    size /= 1000;
    if (size < 999.95) return fmt::format("{:.1f} {}", size, unit);
  }
  return fmt::format("{:.1f} TB", size / 1000);
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr size_t longestWord = 100;
  if (word.size() > longestWord) return {};
  const std::string* best = nullptr;
  size_t bestDistance = (word.size() + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = editDistance(lowerCase(word), lowerCase(candidate));
    if (distance < bestDistance && candidate != word) {
      best = &candidate;
      bestDistance = distance;
    }
  }
  return best ? fmt::format("; did you mean `{}`?", *best) : "";
}

}  // namespace graft
