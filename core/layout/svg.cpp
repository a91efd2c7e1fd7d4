#include "core/layout/svg.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/layout/cluster.h"
#include "core/layout/face.h"
#include "core/layout/palette.h"

namespace graft {
namespace {

constexpr std::array tintNames{"", "accent", "good", "near", "bad"};

std::string_view classOf(Tint tint) { return tintNames[static_cast<size_t>(tint)]; }

/// No renderer is asked for more than class selectors.
std::string styleOf(const Palette& p, std::string_view scope) {
  std::string css;
  const auto rule = [&](std::string_view selector, const std::string& body) {
    css += fmt::format("{}.g-{}{{{}}}", scope, selector, body);
  };
  const auto paint = [&](std::string_view selector, uint32_t fill, uint32_t stroke) {
    rule(selector, fmt::format("fill:#{:06x};stroke:#{:06x}", fill, stroke));
  };
  const auto ink = [&](std::string_view selector, uint32_t fill) { rule(selector, fmt::format("fill:#{:06x}", fill)); };
  const auto line = [&](std::string_view selector, uint32_t stroke, double width) {
    rule(selector, fmt::format("stroke:#{:06x};stroke-width:{}", stroke, width));
  };
  ink("paper", p.canvas);
  paint("node", p.panel, p.border);
  paint("port", p.accentSoft, p.border);
  paint("plain", p.window, p.border);
  ink("text", p.text);
  ink("faint", p.faint);
  ink("tag", p.onAccent);
  ink("ink", p.line);
  line("line", p.line, 1.2);
  const std::array<std::pair<uint32_t, uint32_t>, 4> tints{
      {{p.accent, p.accentSoft}, {p.good, p.goodSoft}, {p.near, p.nearSoft}, {p.bad, p.badSoft}}};
  for (size_t i = 0; i < tints.size(); ++i) {
    paint(fmt::format("frame{}", tintNames[i + 1]), tints[i].second, tints[i].first);
    line(fmt::format("line{}", tintNames[i + 1]), tints[i].first, 2);
    ink(fmt::format("ink{}", tintNames[i + 1]), tints[i].first);
  }
  return css;
}

/// Fonts differ between readers, so text is fitted by its number of characters.
std::string fitted(std::string_view text, float room, float characterWidth) {
  const auto most = static_cast<size_t>(std::max(room / characterWidth, 2.0F));
  if (characterCount(text) <= most) return std::string(text);
  size_t end = most - 1;
  while (characterCount(text.substr(0, end + 1)) < most) ++end;
  return std::string(text.substr(0, end)) + "…";
}

class SvgWriter {
 public:
  SvgWriter(const Drawing& drawing, const Marks& marks, const SvgOptions& options)
      : drawing_(drawing), picture_(drawing.picture), marks_(marks), options_(options), area_(options.area) {
    for (uint32_t i = 0; i < picture_.boxes.size(); ++i) {
      if (picture_.boxes[i].kind == Box::Kind::Node) boxOf_[picture_.boxes[i].node] = i;
    }
    for (const Picture::Hidden& hidden : picture_.hidden) boxOf_[hidden.node] = hidden.box;
    for (const Marks::Frame& frame : marks.frames) {
      std::vector<Rect> rects;
      bool isInSight = false;
      for (const NodeId node : frame.nodes) {
        const auto found = boxOf_.find(node);
        if (found == boxOf_.end()) continue;
        rects.push_back(drawing.rects[found->second]);
        isInSight = isInSight || picture_.boxes[found->second].kind == Box::Kind::Node;
      }
      if (isInSight) frames_.emplace_back(&frame, frameAround(clusterOf(rects)));
    }
    if (area_.isEmpty()) area_ = extent().grown(16, 16);
  }

  std::string write() && {
    open();
    for (const auto& [frame, rect] : frames_) {
      rectangle(rect, 10, fmt::format("frame{}", classOf(frame->tint)),
                frame->tint == Tint::Near ? R"( stroke-dasharray="5 3")" : "");
    }
    for (size_t i = 0; i < picture_.links.size(); ++i) link(i);
    for (size_t i = 0; i < picture_.boxes.size(); ++i) {
      if (drawing_.rects[i].grown(200, 20).intersects(area_)) box(i);
    }
    for (const auto& [frame, rect] : frames_) {
      if (!frame->label.empty()) tag(tagOf(*frame, rect), frame->label, frame->tint);
    }
    return std::move(out_) + "</svg>\n";
  }

 private:
  static float widthOf(const std::string& text, float each) { return static_cast<float>(characterCount(text)) * each; }

  static Rect tagOf(const Marks::Frame& frame, const Rect& rect) {
    const float width = widthOf(frame.label, 7.4F) + 16;
    const float left = rect.left + std::min(12.0F, 44 - width);
    return {left, rect.top - 10, left + width, rect.top + 8};
  }

  /// The shape below a box, or else the name that the marks give its value.
  std::pair<std::string, Rect> labelOf(size_t index, bool isShape) const {
    const Box& box = picture_.boxes[index];
    const auto named = box.kind == Box::Kind::Output ? marks_.values.end() : marks_.values.find(box.value);
    const std::string label = isShape ? box.face->shape : named == marks_.values.end() ? "" : named->second.label;
    return {label, drawing_.labelPlace(index, widthOf(label, isShape ? 6.4F : 8), isShape)};
  }

  Rect extent() const {
    Rect whole;
    for (size_t i = 0; i < picture_.boxes.size(); ++i) {
      whole = whole.united(drawing_.rects[i]).united(labelOf(i, true).second).united(labelOf(i, false).second);
    }
    for (const Point point : drawing_.points)
      whole = whole.united({point.x - 1, point.y - 1, point.x + 1, point.y + 1});
    for (const auto& [frame, rect] : frames_) whole = whole.united(rect).united(tagOf(*frame, rect));
    return whole;
  }

  template <class... Args>
  void put(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Args>(args)...);
  }

  void open() {
    put(R"(<svg xmlns="http://www.w3.org/2000/svg" class="g-drawing" width="{2:.0f}" height="{3:.0f}" )"
        R"(viewBox="{0:.0f} {1:.0f} {2:.0f} {3:.0f}" font-family="DejaVu Sans, Verdana, sans-serif">)",
        area_.left, area_.top, area_.width(), area_.height());
    const bool inPage = options_.colours == SvgOptions::Colours::Page;
    put("<style>{}", styleOf(options_.colours == SvgOptions::Colours::Dark ? darkPalette : lightPalette, ""));
    if (inPage) put("@media screen and (prefers-color-scheme:dark){{{}}}", styleOf(darkPalette, ".g-drawing "));
    put("</style>\n");
    if (!inPage) rectangle(area_.grown(1, 1), 0, "paper");
  }

  void rectangle(const Rect& rect, float radius, std::string_view style, std::string_view more = {}) {
    if (!rect.intersects(area_)) return;
    put(R"(<rect class="g-{}" x="{:.1f}" y="{:.1f}" width="{:.0f}" height="{:.0f}" rx="{}"{}/>)", style, rect.left,
        rect.top, rect.width(), rect.height(), radius, more);
  }

  void text(Point at, std::string_view words, std::string_view style, int size, std::string_view more = {}) {
    if (words.empty()) return;
    put(R"(<text class="g-{}" x="{:.1f}" y="{:.1f}" font-size="{}"{}>{}</text>)", style, at.x, at.y, size, more,
        xmlText(words));
  }

  void tag(const Rect& rect, const std::string& label, Tint tint) {
    if (!rect.intersects(area_)) return;
    rectangle(rect, rect.height() / 2, fmt::format("ink{}", classOf(tint)));
    text({(rect.left + rect.right) / 2, rect.bottom - 5}, label, "tag", 11,
         R"( font-weight="bold" text-anchor="middle")");
  }

  void link(size_t index) {
    const std::span<const Point> route = drawing_.routeOf(index);
    if (route.back().y < area_.top || route.front().y > area_.bottom) return;
    const std::string_view tint = classOf(marks_.tintOf(picture_, picture_.links[index]));
    put(R"(<path class="g-line{}" fill="none" d="M{:.1f} {:.1f}C)", tint, route[0].x, route[0].y);
    for (const Point point : route.subspan(1)) put("{:.1f} {:.1f} ", point.x, point.y);
    const auto [tip, left, right] = arrowAt(route);
    put(R"("/><path class="g-ink{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f} {:.1f} {:.1f}z"/>)"
        "\n",
        tint, tip.x, tip.y, left.x, left.y, right.x, right.y);
  }

  void box(size_t index) {
    const Box& box = picture_.boxes[index];
    const Rect& rect = drawing_.rects[index];
    const Face& face = *box.face;
    const auto mark = box.kind == Box::Kind::Node ? marks_.nodes.find(box.node) : marks_.nodes.end();
    const Tint tint = face.isFaulty ? Tint::Bad : mark == marks_.nodes.end() ? Tint::None : mark->second.tint;
    const std::string_view look = box.kind == Box::Kind::Match ? "framegood"
                                  : box.kind == Box::Kind::Stub || box.kind == Box::Kind::Group || face.isMinor
                                      ? "plain"
                                  : box.kind == Box::Kind::Node ? "node"
                                                                : "port";
    put("<g><title>{}</title>", xmlText(face.names.substr(0, face.names.find('\n'))));
    if (box.kind == Box::Kind::Group)
      rectangle({rect.left + 4, rect.top + 4, rect.right + 4, rect.bottom + 4}, 5, look);
    rectangle(rect, box.standsForNodes() ? 5 : std::min(rect.height() / 2, 16.0F),
              tint == Tint::None ? std::string(look) : fmt::format("{} g-line{}", look, classOf(tint)));
    words(box, rect);
    for (const bool isShape : {true, false}) {
      const auto [label, place] = labelOf(index, isShape);
      const bool onLeft = place.right < drawing_.exits[index].first;
      text({onLeft ? place.right : place.left, place.bottom - 2}, label, isShape ? "faint" : "inkaccent",
           isShape ? 10 : 12,
           std::string(isShape ? "" : R"( font-weight="bold")") + (onLeft ? R"( text-anchor="end")" : ""));
    }
    if (mark != marks_.nodes.end() && !mark->second.label.empty()) {
      const float width = std::max(18.0F, widthOf(mark->second.label, 7.4F) + 8);
      tag({rect.right + 9 - width, rect.top - 9, rect.right + 9, rect.top + 9}, mark->second.label, tint);
    }
    put("</g>\n");
  }

  void words(const Box& box, const Rect& rect) {
    const Face& face = *box.face;
    const float room = rect.width() - 18;
    const float middle = (rect.left + rect.right) / 2;
    if (box.kind == Box::Kind::Stub || face.isMinor) {
      const std::string line = face.isMinor ? face.title + " " + face.detail : "↑ " + face.title;
      text({middle, rect.bottom - 7}, fitted(line, room + 8, 5.9F), "faint", 10, R"( text-anchor="middle")");
      return;
    }
    if (box.kind == Box::Kind::Node) {
      put(R"(<rect fill="#{:06x}" x="{:.1f}" y="{:.1f}" width="5" height="{:.0f}" rx="2.5"/>)", rgbOf(face.family),
          rect.left + 1, rect.top + 1, rect.height() - 2);
    }
    const float x = box.standsForNodes() ? rect.left + 14 : middle;
    const std::string side = box.standsForNodes() ? "" : R"( text-anchor="middle")";
    text({x, rect.top + (face.detail.empty() ? 21.0F : 18.0F)}, fitted(face.title, room, 8.8F), "text", 13,
         side + R"( font-weight="bold")");
    text({x, rect.bottom - 8}, fitted(face.detail, room, 6.3F), face.isFaulty ? "inkbad" : "faint", 11, side);
  }

  const Drawing& drawing_;
  const Picture& picture_;
  const Marks& marks_;
  const SvgOptions& options_;
  Rect area_;
  std::unordered_map<NodeId, uint32_t> boxOf_;
  std::vector<std::pair<const Marks::Frame*, Rect>> frames_;
  std::string out_;
};

}  // namespace

std::string xmlText(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += c;
    }
  }
  // XML forbids these two code points, though they are valid UTF-8.
  for (const std::string_view banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (size_t at = result.find(banned); at != std::string::npos; at = result.find(banned, at))
      result.replace(at, banned.size(), "\uFFFD");
  }
  return result;
}

std::string svgOf(const Drawing& drawing, const Marks& marks, const SvgOptions& options) {
  return SvgWriter(drawing, marks, options).write();
}

}  // namespace graft
