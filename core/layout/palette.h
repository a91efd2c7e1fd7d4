// Graft's colours, as 0xRRGGBB.
#pragma once

#include <array>

#include "core/layout/picture.h"

namespace graft {

struct Palette {
  uint32_t window, panel, canvas, border, text, faint, line;
  uint32_t accent, accentSoft, onAccent;
  uint32_t good, goodSoft, near, nearSoft, bad, badSoft;
};

constexpr Palette lightPalette{0xf5f6f8, 0xffffff, 0xfbfbfc, 0xd8dde4, 0x1c2230, 0x687184, 0x8791a5, 0x2b66d0,
                               0xe4ecfa, 0xffffff, 0x11806a, 0xe5f5f0, 0xa96a00, 0xfff5e0, 0xcc3636, 0xfcdcdc};
constexpr Palette darkPalette{0x1c1f26, 0x23272f, 0x181b21, 0x3c4350, 0xe4e7ed, 0x98a1b3, 0x747e92, 0x6ea2ff,
                              0x27375a, 0x11141a, 0x45c7a5, 0x17322e, 0xe8ad4a, 0x352b18, 0xff7b74, 0x572a2b};

/// It reads on both palettes.
constexpr uint32_t rgbOf(Family family) {
  return std::array<uint32_t, 9>{0x78829a, 0x3b6db3, 0xb8533d, 0x2f9183, 0x558f52,
                                 0x9a7f52, 0x3f9bb8, 0xc05a94, 0x7a5cd6}[static_cast<size_t>(family)];
}

/// A colour by its use. The palette's come first, in its order, and then one for each family.
enum class Ink : uint8_t {
  Window,
  Panel,
  Canvas,
  Border,
  Text,
  Faint,
  Line,
  Accent,
  AccentSoft,
  OnAccent,
  Good,
  GoodSoft,
  Near,
  NearSoft,
  Bad,
  BadSoft,
  FirstFamily,
  None = 255
};

constexpr Ink inkOf(Family family) {
  return static_cast<Ink>(static_cast<size_t>(Ink::FirstFamily) + static_cast<size_t>(family));
}

constexpr uint32_t rgbOf(Ink ink, const Palette& p) {
  const std::array own{p.window,     p.panel,    p.canvas, p.border,   p.text, p.faint,    p.line, p.accent,
                       p.accentSoft, p.onAccent, p.good,   p.goodSoft, p.near, p.nearSoft, p.bad,  p.badSoft};
  const auto index = static_cast<size_t>(ink);
  return index < own.size() ? own[index] : rgbOf(static_cast<Family>(index - own.size()));
}

}  // namespace graft
