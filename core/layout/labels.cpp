#include "core/layout/labels.h"

#include <map>
#include <ranges>

#include "core/layout/face.h"

namespace graft {
namespace {

constexpr float tagHeight = 17;

class TagPainter {
 public:
  TagPainter(Surface& surface, const DrawingIndex& index, const Viewport& viewport)
      : surface_(surface), index_(index), drawing_(index.drawing()), area_(viewport.area) {
    std::ranges::copy_if(drawing_.titleRects, std::back_inserter(titles_),
                         [&](const Rect& rect) { return rect.intersects(area_); });
  }

  void badge(uint32_t box, const Mark& mark) {
    const Rect& rect = drawing_.rects[box];
    const Size size{std::max(tagHeight, widthOf(mark.label, tagFont) + 9), tagHeight};
    const std::array places{Rect::at({rect.right + 1, rect.top - 4}, size),
                            Rect::at({rect.left - size.width - 1, rect.top - 4}, size),
                            Rect::at({rect.right + 1, rect.bottom - tagHeight}, size),
                            Rect::at({rect.left - size.width - 1, rect.bottom - tagHeight}, size)};
    // The edge of a box has no words on it.
    const Rect corner = Rect::at({rect.right - size.width + 9, rect.top - tagHeight + 4}, size);
    tag(take(places).value_or(corner), mark.label, mark.tint == Tint::None ? Tint::Bad : mark.tint);
  }

  void name(uint32_t box, const std::string& name) {
    constexpr Font font{12, true};
    const Rect& rect = drawing_.rects[box];
    const Size size{widthOf(name, font), metrics::shapeHeight};
    const std::array places{Rect::at({rect.centre().x - metrics::shapeInset - size.width, rect.bottom + 1}, size),
                            Rect::at({drawing_.shapeOf(box).right + metrics::shapeInset, rect.bottom + 1}, size),
                            Rect::at({rect.left - 10 - size.width, rect.centre().y - size.height / 2}, size),
                            Rect::at({rect.right + 10, rect.centre().y - size.height / 2}, size)};
    const std::optional<Rect> place = take(places);
    if (!place) return;
    // The edge of a site's frame may run through here.
    surface_.rectangle(place->grown(2, 0), 3, {Ink::Panel}, {});
    write(surface_, *place, name, font, Ink::Accent);
  }

  /// It keeps off the other regions, whose tag it would seem to be.
  void tag(const PlacedRegion& placed, std::span<const PlacedRegion> all) {
    constexpr size_t mostPlaces = 40;
    const Region& region = *placed.region;
    const Size size{widthOf(region.label, tagFont) + 16, tagHeight};
    std::vector<Rect> places;
    for (const Rect& piece : placed.pieces) {
      const float top = std::max(piece.top + 4, area_.top + 2);
      const auto rows = static_cast<int>((piece.bottom - top) / tagHeight);
      for (int row = 0; row < rows && places.size() < mostPlaces; ++row) {
        for (const float x : {piece.left - size.width + 3, piece.right - 3})
          places.push_back(Rect::at({x, top + static_cast<float>(row) * tagHeight}, size));
      }
    }
    // Then beyond the lines that run beside it.
    for (size_t i = 0, count = std::min<size_t>(places.size(), 2); i < 4 * count; ++i) {
      const size_t lines = 1 + i / 2;
      places.push_back(places[i % count].moved({(i % 2 == 0 ? -14.0F : 14.0F) * static_cast<float>(lines), 0}));
    }
    if (places.empty()) return;
    const Rect first = places[0];
    for (const PlacedRegion& other : region.isPicked ? all.first(0) : all) {
      if (&other == &placed || !other.region->rect.grown(size.width + 60, tagHeight).intersects(region.rect)) continue;
      std::erase_if(places, [&](const Rect& place) {
        return std::ranges::any_of(other.pieces,
                                   [&](const Rect& piece) { return piece.grown(4, 0).intersects(place); });
      });
    }
    const std::optional<Rect> place = take(places);
    if (place || region.isPicked) tag(place.value_or(first), region.label, region.tint);
  }

 private:
  void tag(const Rect& rect, const std::string& label, Tint tint) {
    surface_.rectangle(rect, tagHeight / 2, {inkOf(tint)}, {});
    write(surface_, rect, label, tagFont, Ink::OnAccent, Align::Centre);
  }

  bool meetsLine(const Rect& rect) const {
    return std::ranges::any_of(index_.linksNear(rect), [&](uint32_t link) {
      const std::span<const Point> route = drawing_.routeOf(link);
      for (size_t i = 0; i + 3 < route.size() && route[i].y <= rect.bottom; i += 3) {
        const auto [left, right] = std::minmax(route[i].x, route[i + 3].x);
        if (Rect{left, route[i].y, right, route[i + 3].y}.grown(2, 1).intersects(rect)) return true;
      }
      return false;
    });
  }

  std::optional<Rect> take(std::span<const Rect> places) {
    for (const Rect& place : places) {
      const auto meets = [&](const Rect& other) { return !other.isEmpty() && other.intersects(place); };
      const auto meetsBox = [&](uint32_t box) { return meets(drawing_.rects[box]) || meets(drawing_.shapeOf(box)); };
      if (!area_.contains(place) || std::ranges::any_of(titles_, meets) ||
          std::ranges::any_of(index_.boxesNear(place), meetsBox) || meetsLine(place))
        continue;
      const auto from = taken_.lower_bound(place.top - tagHeight);
      if (std::any_of(from, taken_.upper_bound(place.bottom), [&](const auto& entry) { return meets(entry.second); }))
        continue;
      taken_.emplace(place.top, place);
      return place;
    }
    return std::nullopt;
  }

  Surface& surface_;
  const DrawingIndex& index_;
  const Drawing& drawing_;
  Rect area_;
  std::vector<Rect> titles_;
  /// By their tops.
  std::multimap<float, Rect> taken_;
};

/// One column of labels, each on a line of its own.
class Column {
 public:
  Column(Surface& surface, const Viewport& viewport, Callouts part, float edge, float side)
      : surface_(surface),
        part_(part),
        area_(viewport.area),
        pixel_(1 / viewport.zoom),
        edge_(edge),
        side_(side),
        isTaken_(static_cast<size_t>(area_.height() * viewport.zoom / lineHeight)) {}

  /// On the line at `target`, or on one of the next few.
  void add(Point target, const Face& face, size_t leeway) {
    constexpr float widest = 200;
    constexpr float distance = 14;
    auto line = static_cast<size_t>(std::max(target.y - area_.top, 0.0F) / pixel_ / lineHeight);
    for (; line < isTaken_.size() && isTaken_[line] && leeway > 0; --leeway) ++line;
    if (line >= isTaken_.size() || isTaken_[line]) return;
    isTaken_[line] = true;
    const bool isModule = side_ < 0 || face.repeats > 1;
    const Font font{detailFont.size * pixel_, isModule};
    const std::string words =
        fitted(face.title + (face.repeats > 1 ? " " + repeatsOf(face) : ""), font, widest * pixel_);
    const float width = widthOf(words, font);
    const float wanted = edge_ + side_ * distance * pixel_ - (side_ < 0 ? width : 0);
    const float left = std::max(std::min(wanted, area_.right - width - 4 * pixel_), area_.left + 4 * pixel_);
    const Rect place =
        Rect::at({left, area_.top + static_cast<float>(line) * lineHeight * pixel_}, {width, lineHeight * pixel_});
    const Point start{side_ < 0 ? place.right + 3 * pixel_ : place.left - 3 * pixel_, place.centre().y};
    if (part_ == Callouts::Lines) {
      const Point end{target.x, side_ < 0 ? std::max(target.y, start.y) : target.y};
      surface_.curve(std::array{start, start, end, end}, Ink::Border, pixel_);
      return;
    }
    if (left != wanted) surface_.rectangle(place.grown(3 * pixel_, 0), 3 * pixel_, {Ink::Canvas}, {});
    surface_.text(place, words, font, isModule ? Ink::Text : Ink::Faint);
  }

 private:
  static constexpr float lineHeight = 17;

  Surface& surface_;
  Callouts part_;
  Rect area_;
  /// In the drawing's units.
  float pixel_;
  float edge_, side_;
  std::vector<bool> isTaken_;
};

}  // namespace

float write(Surface& surface, const Rect& room, std::string_view words, Font font, Ink ink, Align align) {
  const std::string shown = fitted(words, font, room.width());
  if (shown.empty()) return 0;
  const float width = widthOf(shown, font);
  const float spare = (room.width() - width) * static_cast<float>(align) / 2;
  const float height = std::min(room.height(), font.size * 1.1F);
  surface.text(Rect::at({room.left + spare, room.centre().y - height / 2}, {width, height}), shown, font, ink);
  return width;
}

void paintTags(Surface& surface, const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport,
               std::span<const PlacedRegion> regions) {
  TagPainter painter(surface, index, viewport);
  for (const uint32_t box : index.boxesNear(viewport.area)) {
    if (!index.drawing().rects[box].intersects(viewport.area)) continue;
    const auto mark = overlay.marked.find(box);
    if (mark != overlay.marked.end() && !mark->second.label.empty()) painter.badge(box, mark->second);
    const auto shade = overlay.shades.find(box);
    if (shade != overlay.shades.end() && !shade->second.badge.label.empty()) painter.badge(box, shade->second.badge);
    const auto named = overlay.marks.values.find(index.box(box).value);
    if (named != overlay.marks.values.end() && !named->second.label.empty() && index.box(box).kind != Box::Kind::Output)
      painter.name(box, named->second.label);
  }
  for (const PlacedRegion& placed : std::views::reverse(regions)) {
    if (!placed.region->label.empty()) painter.tag(placed, regions);
  }
}

void paintCallouts(Surface& surface, const DrawingIndex& index, const Viewport& viewport, Callouts part) {
  constexpr size_t mostLookedAt = 2000;
  constexpr size_t deepest = 4;
  const Drawing& drawing = index.drawing();
  const Picture& picture = index.picture();
  const Rect& area = viewport.area;
  const std::span<const uint32_t> near = index.boxesNear(area);
  std::vector<uint32_t> boxes;
  Rect extent;
  for (size_t i = 0; i < near.size(); i += near.size() / mostLookedAt + 1) {
    if (!drawing.rects[near[i]].intersects(area)) continue;
    boxes.push_back(near[i]);
    extent = extent.united(drawing.rects[near[i]]);
  }
  std::array<std::vector<uint32_t>, deepest> frames;
  std::vector<size_t> depths(picture.frames.size());
  for (uint32_t i = 0; i < depths.size(); ++i) {
    if (picture.frames[i].parent != noIndex) depths[i] = depths[picture.frames[i].parent] + 1;
    if (depths[i] >= deepest || !drawing.frameRects[i].intersects(area)) continue;
    frames[depths[i]].push_back(i);
    extent = extent.united(drawing.frameRects[i]);
  }

  Column left(surface, viewport, part, extent.left, -1);
  for (size_t depth = 0; depth < deepest; ++depth) {
    for (const uint32_t frame : frames[depth]) {
      const Rect& rect = drawing.frameRects[frame];
      const bool isHigh = (rect.bottom - std::max(rect.top, area.top)) * viewport.zoom > 60;
      left.add({rect.left, rect.top}, *picture.frames[frame].face, isHigh ? depth : 0);
    }
  }
  Column right(surface, viewport, part, extent.right, 1);
  std::ranges::stable_sort(boxes, std::greater(), [&](uint32_t box) { return picture.boxes[box].importance; });
  for (const uint32_t box : boxes) {
    const Rect& rect = drawing.rects[box];
    if (picture.boxes[box].kind != Box::Kind::Stub)
      right.add({rect.right, rect.centre().y}, *picture.boxes[box].face, 0);
  }
}

}  // namespace graft
