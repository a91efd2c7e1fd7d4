#include "core/layout/svg.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/layout/paint.h"

namespace graft {
namespace {

/// Colours are classes, so that a page can change them. No renderer is asked for more than class selectors.
class SvgSurface : public Surface {
 public:
  void rectangle(const Rect& rect, float radius, const Style& style, std::string_view tip) override {
    cover(rect);
    put(R"(<rect class="{} {}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="{}")", classOf('f', style.fill),
        classOf('s', style.stroke), rect.left, rect.top, rect.width(), rect.height(), radius);
    if (style.stroke != Ink::None && style.strokeWidth != 1) put(R"( stroke-width="{}")", style.strokeWidth);
    if (style.fillOpacity != 1) put(R"( fill-opacity="{}")", style.fillOpacity);
    if (style.isDashed) put(R"( stroke-dasharray="5 3")");
    tip.empty() ? close() : put("><title>{}</title></rect>\n", xmlText(tip));
  }

  void curve(std::span<const Point> route, Ink ink, float width) override {
    put(R"(<path class="{}" fill="none" stroke-width="{}" d="M{:.1f} {:.1f}C)", classOf('s', ink), width, route[0].x,
        route[0].y);
    for (const Point point : route.subspan(1)) put("{:.1f} {:.1f} ", point.x, point.y);
    out_.back() = '"';
    close();
  }

  void triangle(std::span<const Point, 3> corners, Ink ink) override {
    put(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f} {:.1f} {:.1f}z")", classOf('f', ink), corners[0].x,
        corners[0].y, corners[1].x, corners[1].y, corners[2].x, corners[2].y);
    close();
  }

  void text(const Rect& place, std::string_view words, Font font, Ink ink) override {
    constexpr float belowMiddle = 0.35F;
    cover(place);
    put(R"(<text class="{}" x="{:.1f}" y="{:.1f}" font-size="{}"{}>{}</text>)"
        "\n",
        classOf('f', ink), place.left, place.centre().y + belowMiddle * font.size, font.size,
        font.isBold ? R"( font-weight="bold")" : "", xmlText(words));
  }

  void setOpacity(float opacity) override { opacity_ = opacity; }

  /// Of its rectangles and words.
  const Rect& extent() const { return extent_; }

  std::string document(const Rect& area, SvgOptions::Colours colours) && {
    const std::string body = std::exchange(out_, {});
    const bool inPage = colours == SvgOptions::Colours::Page;
    if (!inPage) rectangle(area.grown(1, 1), 0, {Ink::Canvas}, {});
    const std::string paper = std::exchange(out_, {});
    put(R"(<svg xmlns="http://www.w3.org/2000/svg" class="g-drawing" width="{2:.0f}" height="{3:.0f}" )"
        R"(viewBox="{0:.0f} {1:.0f} {2:.0f} {3:.0f}" font-family="DejaVu Sans, Verdana, sans-serif" )"
        R"(xml:space="preserve">)",
        area.left, area.top, area.width(), area.height());
    put("<style>{}", styleOf(colours == SvgOptions::Colours::Dark ? darkPalette : lightPalette, ""));
    // A page holds many drawings, and the dark colours of each must outrank the light ones of the next.
    if (inPage) put("@media screen and (prefers-color-scheme:dark){{{}}}", styleOf(darkPalette, ".g-drawing "));
    return out_ + "</style>\n" + paper + body + "</svg>\n";
  }

 private:
  template <class... Args>
  void put(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Args>(args)...);
  }

  void close() {
    opacity_ == 1 ? put("/>\n")
                  : put(R"( opacity="{}"/>)"
                        "\n",
                        opacity_);
  }
  void cover(const Rect& rect) { extent_ = extent_.united(rect); }

  /// For a fill or a stroke.
  std::string classOf(char use, Ink ink) {
    used_.emplace(use, ink);
    return fmt::format("g-{}{}", use, static_cast<int>(ink));
  }

  std::string styleOf(const Palette& palette, std::string_view scope) const {
    std::string css;
    for (const auto& [use, ink] : used_) {
      css += fmt::format("{}.g-{}{}{{{}:{}}}", scope, use, static_cast<int>(ink), use == 'f' ? "fill" : "stroke",
                         ink == Ink::None ? "none" : fmt::format("#{:06x}", rgbOf(ink, palette)));
    }
    return css;
  }

  std::string out_;
  std::set<std::pair<char, Ink>> used_;
  Rect extent_;
  float opacity_ = 1;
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

std::string svgOf(const DrawingIndex& index, const Overlay& overlay, const SvgOptions& options) {
  constexpr float tagRoom = 400;
  constexpr float narrowestKey = 520;
  const Rect& bounds = index.drawing().bounds;
  SvgSurface surface;
  paint(surface, index, overlay, {options.area.isEmpty() ? bounds.grown(tagRoom, tagRoom) : options.area});
  Rect whole = bounds.united(surface.extent());
  if (options.hasKey) {
    const float width = std::max(whole.width(), narrowestKey);
    whole = whole.united(paintKey(surface, {whole.centre().x - width / 2, whole.bottom + drawingMargin}, width));
  }
  return std::move(surface).document(options.area.isEmpty() ? whole.grown(drawingMargin, drawingMargin) : options.area,
                                     options.colours);
}

std::string svgOf(const Drawing& drawing, const Marks& marks, const SvgOptions& options) {
  const DrawingIndex index(drawing);
  return svgOf(index, Overlay(index, marks), options);
}

}  // namespace graft
