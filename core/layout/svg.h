#pragma once

#include "core/layout/overlay.h"

namespace graft {

struct SvgOptions {
  /// Page follows the reader's system, and has no background of its own: for a drawing inside HTML.
  enum class Colours : uint8_t { Light, Dark, Page };
  Colours colours = Colours::Light;
  /// Empty for the whole drawing.
  Rect area;
  /// Below the drawing.
  bool hasKey = false;
};

/// One `<svg>` element, which is also a whole file. It has no ids, scripts or outside references.
std::string svgOf(const DrawingIndex& index, const Overlay& overlay, const SvgOptions& options);
std::string svgOf(const Drawing& drawing, const Marks& marks = {}, const SvgOptions& options = {});

/// Printable text with the characters that XML and HTML would read as markup escaped.
std::string xmlText(std::string_view text);

}  // namespace graft
