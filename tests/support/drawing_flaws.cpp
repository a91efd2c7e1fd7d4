#include "tests/support/drawing_flaws.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class Recording : public Surface {
 public:
  struct Text {
    Rect place;
    std::string words;
    float size = 0;
  };

  void rectangle(const Rect& /*rect*/, float /*radius*/, const Style& /*style*/, std::string_view /*tip*/) override {}
  void curve(std::span<const Point> /*route*/, Ink /*ink*/, float /*width*/) override {}
  void triangle(std::span<const Point, 3> /*corners*/, Ink /*ink*/) override {}
  void text(const Rect& place, std::string_view words, Font font, Ink /*ink*/) override {
    texts.emplace_back(place, std::string(words), font.size);
  }
  void setOpacity(float /*opacity*/) override {}

  std::vector<Text> texts;
};

/// Whether any point of it, taken every few pixels, lies in `rect`.
bool passesThrough(std::span<const Point> route, const Rect& rect) {
  for (size_t i = 0; i + 3 < route.size(); i += 3) {
    const std::span<const Point> p = route.subspan(i, 4);
    const auto [left, right] = std::minmax(p[0].x, p[3].x);
    if (!Rect{left, p[0].y, right, p[3].y}.grown(0.1F, 0.1F).intersects(rect)) continue;
    const int steps = 4 + static_cast<int>(right - left + p[3].y - p[0].y);
    for (int step = 0; step <= steps; ++step) {
      const float t = static_cast<float>(step) / static_cast<float>(steps);
      const float s = 1 - t;
      if (rect.contains(p[0] * (s * s * s) + p[1] * (3 * s * s * t) + p[2] * (3 * s * t * t) + p[3] * (t * t * t)))
        return true;
    }
  }
  return false;
}

bool meetsLine(const DrawingIndex& index, const Rect& rect) {
  return std::ranges::any_of(index.linksNear(rect),
                             [&](uint32_t link) { return passesThrough(index.drawing().routeOf(link), rect); });
}

std::string flawInBoxes(const DrawingIndex& index) {
  const Drawing& drawing = index.drawing();
  for (uint32_t a = 0; a < drawing.rects.size(); ++a) {
    const std::string& name = index.box(a).face->names;
    for (const uint32_t b : index.boxesNear(drawing.rects[a])) {
      if (a != b && drawing.rects[a].intersects(drawing.rects[b]))
        return name + " overlaps " + index.box(b).face->names;
    }
    if (meetsLine(index, drawing.rects[a].grown(-1, -1))) return "a line passes through " + name;
  }
  const auto isOnEdge = [&](Point point, size_t box) {
    return drawing.rects[box].grown(1, 1).contains(point) && !drawing.rects[box].grown(-1, -1).contains(point);
  };
  for (size_t i = 0; i < drawing.picture.links.size(); ++i) {
    const Link& link = drawing.picture.links[i];
    const std::span<const Point> route = drawing.routeOf(i);
    if (route.size() % 3 != 1 || !isOnEdge(route.front(), link.from) || !isOnEdge(route.back(), link.to))
      return "a link misses " + index.box(link.to).face->names;
  }
  return {};
}

std::string flawInFrames(const DrawingIndex& index) {
  const Picture& picture = index.picture();
  for (uint32_t frame = 0; frame < picture.frames.size(); ++frame) {
    const Rect& rect = index.drawing().frameRects[frame];
    for (const uint32_t i : index.boxesNear(rect)) {
      uint32_t around = index.box(i).frame;
      while (around != frame && around != noIndex) around = picture.frames[around].parent;
      const bool isOwn = !index.box(i).standsForNodes() ||
                         contains(outwardsFrom(picture.modules, index.box(i).module), picture.frames[frame].module);
      if (around == frame ? !isOwn || !rect.contains(index.drawing().rects[i])
                          : rect.intersects(index.drawing().rects[i]))
        return picture.frames[frame].face->names + " is wrong about " + index.box(i).face->names;
    }
  }
  return {};
}

std::string flawInRegions(const DrawingIndex& index, const std::vector<Region>& regions) {
  for (const Region& region : regions) {
    for (const Rect& piece : piecesOf(index, region)) {
      for (const uint32_t box : index.boxesNear(piece)) {
        if (piece.intersects(index.drawing().rects[box]) && !contains(region.boxes, box))
          return region.label + " encloses " + index.box(box).face->names;
      }
    }
  }
  return {};
}

std::string flawInTexts(const DrawingIndex& index, std::vector<Recording::Text> texts) {
  std::ranges::sort(texts, {}, [](const Recording::Text& text) { return text.place.top; });
  for (size_t a = 0; a < texts.size(); ++a) {
    const Rect place = texts[a].place.grown(-0.2F, -0.2F);
    if (meetsLine(index, place)) return "a line crosses " + texts[a].words;
    for (size_t b = a + 1; b < texts.size() && texts[b].place.top < place.bottom; ++b) {
      if (place.intersects(texts[b].place)) return texts[a].words + " overlaps " + texts[b].words;
    }
  }
  return {};
}

}  // namespace

std::string flawIn(const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport) {
  Recording recording;
  paint(recording, index, overlay, viewport);
  return flawInBoxes(index) + flawInFrames(index) + flawInRegions(index, overlay.sites) +
         flawInRegions(index, overlay.frames) + flawInTexts(index, std::move(recording.texts));
}

std::string flawIn(const Drawing& drawing) { return flawIn(DrawingIndex(drawing), {}, {drawing.bounds.grown(1, 1)}); }

std::vector<float> textSizesIn(const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport) {
  Recording recording;
  paint(recording, index, overlay, viewport);
  std::erase_if(recording.texts, [&](const Recording::Text& text) { return !text.place.intersects(viewport.area); });
  auto sizes = mapped(recording.texts, [&](const Recording::Text& text) { return text.size * viewport.zoom; });
  std::ranges::sort(sizes);
  return sizes;
}

std::vector<Path> exportsToDraw() {
  std::vector<Path> paths = exports();
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(usesRealModels() ? sharedFile("wild") : Path(), missing)) {
    if (entry.path().extension() == ".onnx") paths.push_back(entry.path());
  }
  return paths;
}

}  // namespace graft::test
