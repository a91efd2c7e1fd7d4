// How much room words take. Drawings are set in DejaVu Sans, so that a layout is the same wherever it is made.
#pragma once

#include <string>
#include <string_view>

namespace graft {

struct Font {
  /// In pixels.
  float size = 11;
  bool isBold = false;
};

constexpr Font titleFont{13, true};
constexpr Font captionFont{12};
constexpr Font detailFont{11};
constexpr Font tagFont{11, true};

/// The smallest zoom at which all these still read well.
constexpr float legibleZoom = 0.8F;

/// Of UTF-8 text. It errs on the wide side.
float widthOf(std::string_view text, Font font);
/// With its end replaced by "…" if it is wider than `room`; empty if nothing of it would be left.
std::string fitted(std::string_view text, Font font, float room);

}  // namespace graft
