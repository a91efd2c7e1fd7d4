#include "core/layout/paint.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/layout/face.h"
#include "core/layout/labels.h"

namespace graft {
namespace {

// The zoom from which each is worth drawing.
constexpr float curveZoom = 0.1F;
constexpr float titleZoom = 0.45F;
constexpr float detailZoom = 0.7F;

Ink softInkOf(Tint tint) {
  return std::array{Ink::Panel, Ink::AccentSoft, Ink::GoodSoft, Ink::NearSoft, Ink::BadSoft}[static_cast<size_t>(tint)];
}

std::string briefCount(uint32_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{}k", count / 1000);
}

/// The corners of the arrowhead at the end of a route, its tip first.
std::array<Point, 3> arrowAt(std::span<const Point> route) {
  constexpr float length = 7;
  constexpr float spread = 0.45F;
  const Point tip = route.back();
  Point back = route[route.size() - 2] + tip * -1;
  const float size = std::hypot(back.x, back.y);
  back = size < 0.01F ? Point{0, -length} : back * (length / size);
  return {tip, tip + back + Point{-back.y, back.x} * spread, tip + back + Point{back.y, -back.x} * spread};
}

class Painter {
 public:
  Painter(Surface& surface, const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport)
      : surface_(surface),
        index_(index),
        drawing_(index.drawing()),
        picture_(index.picture()),
        overlay_(overlay),
        viewport_(viewport),
        area_(viewport.area),
        zoom_(viewport.zoom) {}

  void run() {
    for (uint32_t i = 0; i < picture_.frames.size(); ++i) frame(i);
    const std::vector<PlacedRegion> regions = regionsInView();
    surface_.setOpacity(settled());
    for (const PlacedRegion& placed : regions) region(placed);
    if (zoom_ < titleZoom) paintCallouts(surface_, index_, viewport_, Callouts::Lines);
    if (zoom_ < curveZoom) {
      sketch();
    } else {
      for (const uint32_t index : index_.boxesNear(area_)) stack(index);
      for (const uint32_t index : index_.linksNear(area_)) link(index);
      for (const uint32_t index : index_.boxesNear(area_)) box(index);
    }
    surface_.setOpacity(settled());
    if (zoom_ < titleZoom) {
      paintCallouts(surface_, index_, viewport_, Callouts::Words);
      return;
    }
    for (uint32_t i = 0; i < picture_.frames.size(); ++i) title(i);
    paintTags(surface_, index_, overlay_, viewport_, regions);
  }

 private:
  float settled() const { return 1 - overlay_.remaining; }
  bool hasDetail() const { return zoom_ >= detailZoom; }
  /// It stays legible as the zoom shrinks, as far as `height` allows.
  Font enlarged(Font font, float height) const {
    return {std::min(std::ceil(font.size * std::max(detailZoom / zoom_, 1.0F)), height * 0.9F), font.isBold};
  }

  /// What lies far outside the view costs time, and changes nothing.
  Rect clipped(const Rect& rect) const {
    const Rect limit = area_.grown(30 / zoom_, 30 / zoom_);
    return {std::max(rect.left, limit.left), std::max(rect.top, limit.top), std::min(rect.right, limit.right),
            std::min(rect.bottom, limit.bottom)};
  }

  void frame(uint32_t index) {
    constexpr float leastSeen = 6;
    Rect rect = drawing_.frameRects[index];
    const auto old = overlay_.oldFrames.find(index);
    if (old != overlay_.oldFrames.end()) {
      for (const auto side : {&Rect::left, &Rect::top, &Rect::right, &Rect::bottom})
        rect.*side = std::lerp(rect.*side, old->second.*side, overlay_.remaining);
    }
    if (!rect.intersects(area_) || rect.height() * zoom_ < leastSeen) return;
    const Picture::Frame& frame = picture_.frames[index];
    const bool isPicked = frame.module == overlay_.pickedModule;
    const Ink ink = inkOf(frame.face->family);
    surface_.setOpacity(old == overlay_.oldFrames.end() ? settled() : 1);
    surface_.rectangle(
        clipped(rect), 9,
        {ink, isPicked ? Ink::Accent : ink, isPicked ? 2.4F : 0.8F, frame.parent == noIndex ? 0.05F : 0.02F},
        frame.face->names);
  }

  /// The title, how often it repeats, and the caption if there is room for most of it.
  void heading(Rect room, const Face& face, std::string_view sign, Align align) {
    const Font font = enlarged(titleFont, room.height());
    const std::string repeats = repeatsOf(face);
    const float kept = repeats.empty() ? 0 : metrics::wordGap + widthOf(repeats, font);
    if (!sign.empty()) {
      write(surface_, room, sign, titleFont, Ink::Faint);
      room.left += metrics::signWidth;
    }
    room.left +=
        write(surface_, {room.left, room.top, room.right - kept, room.bottom}, face.title, font, Ink::Text, align);
    room.left += metrics::wordGap;
    if (!repeats.empty()) room.left += write(surface_, room, repeats, font, Ink::Accent) + metrics::wordGap;
    if (hasDetail() && room.width() > 0.6F * widthOf(face.caption, captionFont))
      write(surface_, room, face.caption, captionFont, Ink::Faint);
  }

  void title(uint32_t index) {
    const Rect& rect = drawing_.titleRects[index];
    if (rect.intersects(area_)) heading(rect, *picture_.frames[index].face, "▾", Align::Left);
  }

  /// From afar, many regions fall on one line of pixels, and one of them is enough.
  std::vector<PlacedRegion> regionsInView() const {
    std::vector<PlacedRegion> regions;
    std::vector<Tint> lines(zoom_ < curveZoom ? static_cast<size_t>(area_.height() * zoom_) + 1 : 0);
    for (const auto* list : {&overlay_.sites, &overlay_.frames}) {
      for (const Region& region : *list) {
        if (region.rect.top > area_.bottom || region.rect.bottom < area_.top) continue;
        if (zoom_ >= curveZoom) {
          regions.emplace_back(&region, piecesOf(index_, region));
          continue;
        }
        const Rect& last = drawing_.rects[region.boxes.back()];
        const auto line = static_cast<size_t>(std::max(last.top - area_.top, 0.0F) * zoom_);
        if (region.isPicked || (line < lines.size() && std::exchange(lines[line], region.tint) != region.tint))
          regions.emplace_back(&region, std::vector{last.grown((region.isPicked ? 10.0F : 3.0F) / zoom_, 1 / zoom_)});
      }
    }
    return regions;
  }

  void region(const PlacedRegion& placed) {
    const Region& region = *placed.region;
    if (zoom_ < curveZoom) {
      surface_.rectangle(placed.pieces[0], 0, {region.isPicked ? inkOf(region.tint) : softInkOf(region.tint)}, {});
      return;
    }
    // A soft band along their lines shows that the pieces belong together.
    for (const uint32_t link :
         placed.pieces.size() > 1 ? index_.linksNear(clipped(region.rect)) : std::span<const uint32_t>()) {
      if (contains(region.boxes, picture_.links[link].from) && contains(region.boxes, picture_.links[link].to))
        surface_.curve(drawing_.routeOf(link), softInkOf(region.tint), 9);
    }
    // Regions overlap, and each must stay visible.
    const Style style{softInkOf(region.tint), inkOf(region.tint), region.isPicked ? 2 : 1.2F,
                      region.tint == Tint::Accent ? 0.45F : 0.75F, region.tint == Tint::Near};
    for (const Rect& piece : placed.pieces) {
      if (piece.intersects(area_)) surface_.rectangle(clipped(piece), 9, style, region.label);
    }
  }

  /// From afar, many boxes fall on one pixel, and one of them is enough.
  void sketch() {
    constexpr size_t mostDrawn = 2000;
    surface_.setOpacity(1);
    const std::span<const uint32_t> links = index_.linksNear(area_);
    for (size_t i = 0; i < links.size() && links.size() < mostDrawn; ++i) {
      const std::span<const Point> route = drawing_.routeOf(links[i]);
      surface_.curve(std::array{route.front(), route.front(), route.back(), route.back()}, Ink::Border, 1);
    }
    const std::span<const uint32_t> boxes = index_.boxesNear(area_);
    for (size_t i = 0; i < boxes.size(); i += boxes.size() / mostDrawn + 1) {
      const Rect& rect = drawing_.rects[boxes[i]];
      const Size size{std::max(rect.width(), 1 / zoom_), std::max(rect.height(), 1 / zoom_)};
      surface_.rectangle(Rect::at({rect.left, rect.top}, size), 0, {inkFromAfar(boxes[i])}, {});
      shade(boxes[i], Rect::at({rect.left, rect.top}, size), 0, 1);
    }
  }

  /// 1 where it has stayed put, and growing from 0 where it is new or has moved.
  float steadiness(uint32_t box) const {
    const auto way = overlay_.travelled.find(box);
    return way != overlay_.travelled.end() && std::hypot(way->second.x, way->second.y) < 1 ? 1 : settled();
  }

  void link(uint32_t index) {
    const std::span<const Point> route = drawing_.routeOf(index);
    if (route.back().y < area_.top || route.front().y > area_.bottom) return;
    const Link& link = picture_.links[index];
    Tint tint = overlay_.marks.tintOf(picture_, link);
    if (tint == Tint::None &&
        (overlay_.hoveredLink == index || overlay_.picked.contains(link.from) || overlay_.picked.contains(link.to)))
      tint = Tint::Accent;
    const bool isMinor = picture_.boxes[link.from].face->isMinor || picture_.boxes[link.to].face->isMinor;
    const bool isQuiet = tint == Tint::None && (isMinor || zoom_ < titleZoom);
    surface_.setOpacity(std::min(steadiness(link.from), steadiness(link.to)) * (isQuiet ? 0.55F : 1));
    surface_.curve(route, inkOf(tint), tint == Tint::None ? 1.2F : 2);
    if (zoom_ >= titleZoom) surface_.triangle(arrowAt(route), inkOf(tint));
  }

  Style styleOf(uint32_t index) const {
    const Box& box = picture_.boxes[index];
    Style style{box.standsForNodes() ? Ink::Panel : Ink::AccentSoft, Ink::Border};
    if (box.kind == Box::Kind::Stub || box.face->isMinor) style.fill = Ink::Window;
    if (box.kind == Box::Kind::Group) style.stroke = inkOf(box.face->family);
    if (box.kind == Box::Kind::Match) style = {Ink::GoodSoft, Ink::Good};
    if (const auto mark = overlay_.marked.find(index); mark != overlay_.marked.end() && mark->second.tint != Tint::None)
      style = {style.fill, inkOf(mark->second.tint), mark->second.tint == Tint::Good ? 1.5F : 2.2F};
    if (box.face->isFaulty) style = {Ink::BadSoft, Ink::Bad, 2.2F};
    return overlay_.picked.contains(index) ? Style{style.fill, Ink::Accent, 2.4F} : style;
  }

  /// The boxes behind a stack's own. Lines are drawn over them.
  void stack(uint32_t index) {
    const Face& face = *picture_.boxes[index].face;
    for (uint32_t behind = std::min(face.repeats, 3U); behind-- > 1 && drawing_.rects[index].intersects(area_);) {
      const auto depth = 2.5F * static_cast<float>(behind);
      surface_.setOpacity(steadiness(index));
      surface_.rectangle(drawing_.rects[index].moved({depth, -depth}), 5, {Ink::Panel, inkOf(face.family), 0.8F}, {});
    }
  }

  void box(uint32_t index) {
    const auto way = overlay_.travelled.find(index);
    const Point shift = way == overlay_.travelled.end() ? Point() : way->second * -overlay_.remaining;
    const Rect rect = drawing_.rects[index].moved(shift);
    if (!rect.grown(4, 4).united(drawing_.shapeOf(index)).intersects(area_)) return;
    surface_.setOpacity(way == overlay_.travelled.end() ? settled() : 1);
    const Box& box = picture_.boxes[index];
    const Face& face = *box.face;
    const Style style = styleOf(index);
    const bool isLow = box.kind == Box::Kind::Stub || face.isMinor;
    if (zoom_ < titleZoom) {
      const bool standsOut = style.strokeWidth > 2 || box.kind == Box::Kind::Match;
      surface_.rectangle(rect, 0, {standsOut ? style.stroke : isLow ? Ink::Border : inkFromAfar(index)}, {});
      shade(index, rect, 0, 1);
      return;
    }
    const float radius = box.standsForNodes() ? 5 : std::min(rect.height() / 2, 16.0F);

    surface_.rectangle(rect, radius, style, std::string_view(face.names).substr(0, face.names.find('\n')));
    if (box.kind == Box::Kind::Group && !overlay_.marks.gauge)
      surface_.rectangle(rect, radius, {inkOf(face.family), Ink::None, 0, 0.12F}, {});
    // The words on it have to stay legible.
    shade(index, rect, radius, 0.32F);
    if (isLow || face.isSlim) {
      lowWords(index, rect.grown(-metrics::endInset, 0));
    } else {
      words(index, rect);
    }
    if (!hasDetail()) return;
    if (!face.chip.empty()) chip(index, drawing_.chipOf(index).moved(shift));
    write(surface_, drawing_.shapeOf(index).moved(shift), face.shape, detailFont, Ink::Faint);
  }

  /// Under a gauge, the families' colours would drown its shades.
  Ink inkFromAfar(uint32_t box) const {
    return overlay_.marks.gauge ? Ink::Border : inkOf(picture_.boxes[box].face->family);
  }

  void shade(uint32_t box, const Rect& rect, float radius, float strongest) {
    const auto found = overlay_.shades.find(box);
    if (found == overlay_.shades.end()) return;
    surface_.rectangle(rect, radius,
                       {inkOf(found->second.badge.tint), Ink::None, 0, strongest * found->second.strength}, {});
  }

  Tally tallyOf(uint32_t box) const {
    const auto found = overlay_.tallies.find(box);
    return found == overlay_.tallies.end() ? Tally() : found->second;
  }

  /// At the end of `room`, which it takes from that.
  void tally(uint32_t box, Rect& room) {
    const Tally tally = tallyOf(box);
    for (const auto& [sign, count, ink] :
         {std::tuple("△", tally.nearMisses, Ink::Near), std::tuple("✓", tally.matches, Ink::Good)}) {
      if (count > 0)
        room.right -=
            write(surface_, room, sign + briefCount(count), tagFont, ink, Align::Right) + metrics::wordGap - 2;
    }
  }

  void lowWords(uint32_t index, Rect room) {
    const Box& box = picture_.boxes[index];
    if (!hasDetail() && !box.face->isSlim) return;
    if (hasDetail()) tally(index, room);

    room.left += write(surface_, room, box.face->title, enlarged(detailFont, room.height()),
                       box.kind == Box::Kind::Stub ? Ink::Faint : Ink::Text,
                       box.standsForNodes() ? Align::Left : Align::Centre) +
                 metrics::wordGap;
    if (hasDetail()) write(surface_, room, box.face->detail, detailFont, Ink::Faint);
  }

  void words(uint32_t index, const Rect& rect) {
    const Box& box = picture_.boxes[index];
    const Face& face = *box.face;
    if (box.kind == Box::Kind::Node)
      surface_.rectangle({rect.left + 1, rect.top + 1, rect.left + 6, rect.bottom - 1}, 2.5F, {inkOf(face.family)}, {});
    const Align align = box.standsForNodes() ? Align::Left : Align::Centre;
    const float right = rect.right - (box.kind == Box::Kind::Node ? metrics::endInset : metrics::inset);
    Rect line{rect.left + metrics::inset, rect.top + 4, right, rect.top + metrics::titleHeight};
    if (!hasDetail()) {
      heading({line.left - 3, rect.top, rect.right - 2, rect.bottom}, face, {}, align);
      return;
    }
    Rect room = line;
    if (box.kind == Box::Kind::Group) tally(index, room);
    if (face.inner || face.madeByRule) {
      write(surface_, room, face.inner ? "»" : "✦", detailFont, Ink::Accent, Align::Right);
      room.right -= metrics::signWidth;
    }
    heading(room, face, {}, align);
    for (std::string_view rest = face.detail; !rest.empty();) {
      const std::string_view words = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(words.size() + 1, rest.size()));
      room = line = {line.left, line.bottom, line.right, line.bottom + metrics::lineHeight};
      if (rest.empty() && !face.aside.empty())
        room.right -= write(surface_, room, face.aside, detailFont, Ink::Faint, Align::Right) + metrics::wordGap;
      write(surface_, room, words, detailFont, face.isFaulty ? Ink::Bad : Ink::Faint, align);
    }
  }

  void chip(uint32_t index, const Rect& rect) {
    const Face& face = *picture_.boxes[index].face;
    const Tally tally = tallyOf(index);
    surface_.rectangle(rect, rect.height() / 2, {face.isUnfolded ? Ink::AccentSoft : Ink::Window, Ink::Border}, {});
    Rect room = rect.grown(-metrics::wordGap, 0);
    if (tally.matches + tally.nearMisses > 0) {
      const bool isNear = tally.nearMisses > 0;
      write(surface_, room, isNear ? "△" : "✓", tagFont, isNear ? Ink::Near : Ink::Good, Align::Right);
      room.right -= metrics::signWidth;
    }
    write(surface_, room, (face.isUnfolded ? "▾ " : "▸ ") + face.chip, detailFont, Ink::Text);
  }

  Surface& surface_;
  const DrawingIndex& index_;
  const Drawing& drawing_;
  const Picture& picture_;
  const Overlay& overlay_;
  const Viewport& viewport_;
  Rect area_;
  float zoom_;
};

}  // namespace

Ink inkOf(Tint tint) {
  return std::array{Ink::Line, Ink::Accent, Ink::Good, Ink::Near, Ink::Bad}[static_cast<size_t>(tint)];
}

void paint(Surface& surface, const DrawingIndex& index, const Overlay& overlay, const Viewport& viewport) {
  Painter(surface, index, overlay, viewport).run();
}

Rect paintKey(Surface& surface, Point corner, float width) {
  constexpr float height = 19;
  constexpr float signWidth = 16;
  constexpr float gap = 14;
  using enum Family;
  struct Entry {
    std::string_view words;
    Ink ink;
    /// With none, a patch of the colour.
    std::string_view sign;
  };
  static constexpr auto entries = std::to_array<Entry>({{"layer", inkOf(Layer)},
                                                        {"attention", inkOf(Attention)},
                                                        {"activation", inkOf(Activation)},
                                                        {"normalisation", inkOf(Normalisation)},
                                                        {"pooling, reduction", inkOf(Pooling)},
                                                        {"shape", inkOf(Shape)},
                                                        {"quantisation", inkOf(Quantisation)},
                                                        {"control flow", inkOf(Control)},
                                                        {"other", inkOf(Other)},
                                                        {"matches", Ink::Good, "✓"},
                                                        {"near misses", Ink::Near, "△"},
                                                        {"shape arithmetic", Ink::Text, "▸"},
                                                        {"from far above", Ink::Faint, "↑"},
                                                        {"made by a rule", Ink::Accent, "✦"},
                                                        {"has a body", Ink::Accent, "»"}});
  Rect whole;
  Point at = corner;
  for (const Entry& entry : entries) {
    const Size size{signWidth + widthOf(entry.words, detailFont), height};
    if (at.x > corner.x && at.x + size.width > corner.x + width) at = {corner.x, at.y + height};
    const Rect rect = Rect::at(at, size);
    if (entry.sign.empty()) surface.rectangle(Rect::at(at + Point{0, 4}, {11, 11}), 2.5F, {entry.ink}, {});
    write(surface, Rect::at(at, {signWidth, height}), entry.sign, tagFont, entry.ink);
    write(surface, rect, entry.words, detailFont, Ink::Faint, Align::Right);
    whole = whole.united(rect);
    at.x += size.width + gap;
  }
  return whole;
}

}  // namespace graft
