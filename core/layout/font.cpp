#include "core/layout/font.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace graft {
namespace {

/// The advances of the printable ASCII characters, in hundredths of the size.
using Advances = std::array<uint8_t, 95>;
constexpr Advances regular{32, 41, 46, 84, 64, 96, 78, 28, 40, 40, 50, 84, 32, 37,  32, 34, 64, 64, 64,
                           64, 64, 64, 64, 64, 64, 64, 34, 34, 84, 84, 84, 54, 100, 69, 69, 70, 78, 64,
                           58, 78, 76, 30, 30, 66, 56, 87, 75, 79, 61, 79, 70, 64,  62, 74, 69, 99, 69,
                           62, 69, 40, 34, 40, 84, 50, 50, 62, 64, 55, 64, 62, 36,  64, 64, 28, 28, 58,
                           28, 98, 64, 62, 64, 64, 42, 53, 40, 64, 60, 82, 60, 60,  53, 64, 34, 64, 84};
constexpr Advances bold{35, 46,  53, 84, 70, 101, 88, 31,  46, 46, 53, 84, 38, 42,  38, 37, 70, 70,  70,
                        70, 70,  70, 70, 70, 70,  70, 40,  40, 84, 84, 84, 59, 100, 78, 77, 74, 84,  69,
                        69, 83,  84, 38, 38, 78,  64, 100, 84, 86, 74, 86, 78, 73,  69, 82, 78, 111, 78,
                        73, 73,  46, 37, 46, 84,  50, 50,  68, 72, 60, 72, 68, 44,  72, 72, 35, 35,  67,
                        35, 105, 72, 69, 72, 72,  50, 60,  48, 72, 66, 93, 65, 66,  59, 72, 37, 72,  84};

/// Of the character that `rest` starts with; 0 in the middle of one.
int advanceOf(std::string_view rest, Font font) {
  const auto first = static_cast<uint8_t>(rest[0]);
  if (first >= ' ' && first <= '~') return (font.isBold ? bold : regular)[first - ' '];
  if ((first & 0xC0U) == 0x80) return 0;
  const auto isOneOf = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return rest.starts_with(sign); });
  };
  if (isOneOf({"·", "⟨", "⟩", "▸", "▾", "–", "›"})) return 51;
  return isOneOf({"×", "→", "↑", "✓", "△"}) ? 84 : 104;
}

}  // namespace

float widthOf(std::string_view text, Font font) {
  size_t total = 0;
  for (size_t at = 0; at < text.size(); ++at) total += advanceOf(text.substr(at), font);
  return static_cast<float>(total) * font.size / 100;
}

std::string fitted(std::string_view text, Font font, float room) {
  constexpr float slack = 0.01F;
  if (widthOf(text, font) <= room + slack) return std::string(text);
  room -= widthOf("…", font);
  size_t end = 0;
  for (; end < text.size(); ++end) {
    room -= static_cast<float>(advanceOf(text.substr(end), font)) * font.size / 100;
    if (room < 0) break;
  }
  return end == 0 ? "" : std::string(text.substr(0, end)) + "…";
}

}  // namespace graft
