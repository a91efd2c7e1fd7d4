// How a drawing looks, in the window and in SVG alike.
#pragma once

#include "core/layout/overlay.h"
#include "core/layout/surface.h"

namespace graft {

struct Viewport {
  Rect area;
  float zoom = 1;
};

/// With less detail, and larger words, the smaller the zoom is.
void paint(Surface& surface, const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport);

/// Explains the colours and signs, from `corner` on, in rows no wider than `width`. Returns the room that it took.
Rect paintKey(Surface& surface, Point corner, float width);

Ink inkOf(Tint tint);

}  // namespace graft
