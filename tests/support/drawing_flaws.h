// What must hold of every drawing, checked by looking at all that is painted.
#pragma once

#include "core/base/file.h"
#include "core/layout/paint.h"

namespace graft::test {

/// The first box that overlaps another or lies in a frame that is not its own, link that misses its boxes or passes
/// through one, label that meets another or a line, or region that encloses a stranger. Empty if there is none.
std::string flawIn(const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport);
std::string flawIn(const Drawing& drawing);

/// The height on the screen of each text that is painted, in ascending order.
std::vector<float> textSizesIn(const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport);

/// exports(), and in a run on real models the large ones too.
std::vector<Path> exportsToDraw();

}  // namespace graft::test
