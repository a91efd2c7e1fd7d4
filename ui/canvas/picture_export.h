#pragma once

#include "core/base/file.h"
#include "core/io/destination.h"
#include "ui/canvas/canvas.h"

namespace graft::ui {

/// Writes `area` of the canvas as it is highlighted: SVG if the name ends in .svg, and else PNG. Throws Error.
void exportPicture(const Canvas& canvas, const QRectF& area, const Path& path, const FilesInUse& inUse);

/// Around the picked nodes, module or site. Empty where nothing is picked.
QRectF selectedArea(const Canvas& canvas, const Selection& selection);

std::string encodePng(const QImage& image);

}  // namespace graft::ui
