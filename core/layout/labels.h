// Labels that have no place of their own in the layout, and take what is free. Private to core/layout.
#pragma once

#include "core/layout/paint.h"

namespace graft {

/// Writes as much of it as has room, from the left of `room` or up to its right, and returns the width of that.
enum class Align : uint8_t { Left, Centre, Right };
float write(Surface& surface, const Rect& room, std::string_view words, Font font, Ink ink, Align align = Align::Left);

struct PlacedRegion {
  const Region* region = nullptr;
  std::vector<Rect> pieces;
};

/// The marks' badges, the names of values, and the regions' tags, of which the last count most. One that would cover a
/// box, a line or another label is left out, unless it is picked.
void paintTags(Surface& surface, const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport,
               std::span<const PlacedRegion> regions);

/// From afar: the names of frames to the left of the drawing, and of boxes to its right, at one size on the screen.
/// Their lines go below the boxes, and their words above.
enum class Callouts : uint8_t { Lines, Words };
void paintCallouts(Surface& surface, const DrawingIndex& index, const Viewport& viewport, Callouts part);

}  // namespace graft
