#include "ui/canvas/picture_export.h"

#include <QBuffer>
#include <cmath>

#include "core/base/error.h"
#include "core/layout/svg.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

/// Without what only follows the pointer.
Overlay overlayOf(const Canvas& canvas) {
  Overlay overlay = canvas.highlights();
  overlay.picked.clear();
  overlay.pickedModule = {};
  overlay.hoveredLink.reset();
  overlay.remaining = 0;
  return overlay;
}

std::string svgOf(const Canvas& canvas, const QRectF& area) {
  return svgOf(canvas.scene(), overlayOf(canvas),
               {theme().isDark ? SvgOptions::Colours::Dark : SvgOptions::Colours::Light, plain(area)});
}

std::string pngOf(const Canvas& canvas, const QRectF& area) {
  // Twice the screen's size is sharp on a slide. A large area is drawn smaller, not refused.
  constexpr double longestSide = 16'000;
  constexpr double mostPixels = 40e6;
  const double scale = std::min({2.0, longestSide / std::max(area.width(), area.height()),
                                 std::sqrt(mostPixels / (area.width() * area.height()))});
  QImage image((area.size() * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  if (image.isNull()) fail("there is not enough memory for the picture");
  image.fill(theme().canvas);

  QPainter painter(&image);
  painter.scale(scale, scale);
  painter.translate(-area.topLeft());
  paintScene(painter, canvas.scene(), overlayOf(canvas), area, scale);
  painter.end();
  return encodePng(image);
}

}  // namespace

std::string encodePng(const QImage& image) {
  QBuffer buffer;
  // For a PNG, the quality only chooses the effort of compressing. The default takes twice as long.
  constexpr int quality = 70;
  if (!image.save(&buffer, "PNG", quality)) fail("the picture could not be encoded");
  return buffer.data().toStdString();
}

void exportPicture(const Canvas& canvas, const QRectF& area, const Path& path, const FilesInUse& inUse) {
  const bool isSvg = extensionOf(path) == ".svg";
  Destination(path, isSvg ? FileKind::Svg : FileKind::Png, inUse)
      .write(isSvg ? svgOf(canvas, area) : pngOf(canvas, area));
}

QRectF selectedArea(const Canvas& canvas, const Selection& selection) {
  const Scene& scene = canvas.scene();
  Rect rect = scene.rectOf(selection.module());
  for (const NodeId node : selection.nodes()) rect = rect.united(scene.rectAround({node}));
  if (rect.isEmpty() && selection.site()) rect = scene.rectAround(selection.site()->nodes);
  if (rect.isEmpty()) return {};
  // With room for shapes and tags.
  return qt(rect.grown(selection.site() ? 220 : 120, 24));
}

}  // namespace graft::ui
