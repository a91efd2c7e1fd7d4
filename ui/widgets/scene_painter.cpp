#include "ui/widgets/scene_painter.h"

#include <QPainterPath>
#include <ranges>

#include "ui/style/theme.h"

namespace graft::ui {
namespace {

// The zoom from which each is worth drawing.
constexpr double curveZoom = 0.1;
constexpr double titleZoom = 0.36;
constexpr double detailZoom = 0.58;

QColor softColourOf(Tint tint) {
  const Theme& t = theme();
  return std::array{t.panel, t.accentSoft, t.goodSoft, t.nearSoft, t.badSoft}[static_cast<size_t>(tint)];
}

/// Faces are printable already.
QString words(const std::string& text) { return QString::fromStdString(text); }

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene, const Highlights& highlights, const QRectF& area, double zoom)
      : painter_(painter), scene_(scene), highlights_(highlights), area_(area), zoom_(zoom) {
    for (const auto& [node, mark] : highlights.marks.nodes) {
      const auto index = scene.boxOf(node);
      if (index && (!marked_[*index] || mark.tint > marked_[*index]->tint)) marked_[*index] = &mark;
    }
  }

  void paint() {
    const std::vector<const Region*> regions = regionsInView();
    const std::span<const uint32_t> links = scene_.linksNear(area_);
    const std::span<const uint32_t> boxes = scene_.boxesNear(area_);
    painter_.setRenderHint(QPainter::Antialiasing, zoom_ >= titleZoom);
    painter_.setOpacity(settled());
    for (const Region* region : regions) frame(*region);
    painter_.setOpacity(1);
    if (zoom_ < curveZoom) {
      sketch(links, boxes);
      return;
    }
    painter_.setRenderHint(QPainter::Antialiasing);
    for (const uint32_t index : links) link(index);
    for (const uint32_t index : boxes) box(index);
    painter_.setOpacity(settled());
    if (zoom_ < titleZoom) return;
    tags(regions);
    for (const auto& [index, mark] : marked_) badge(index, *mark);
  }

 private:
  double settled() const { return 1 - highlights_.remaining; }

  /// Lines of one pixel are drawn many times faster than wider ones.
  QPen pen(const QColor& colour, double width, Qt::PenStyle style = Qt::SolidLine) const {
    return {colour, width * zoom_ * painter_.device()->devicePixelRatioF() < 1.3 ? 0 : width, style};
  }

  void text(const QRectF& rect, int alignment, const QString& text, const QFont& font, const QColor& colour,
            Qt::TextElideMode elide = Qt::ElideRight) {
    painter_.setFont(font);
    painter_.setPen(colour);
    painter_.drawText(rect, alignment | Qt::TextSingleLine | Qt::TextDontClip,
                      QFontMetricsF(font).elidedText(text, elide, rect.width()));
  }

  /// From afar, many frames fall on one line of pixels, and one of them is enough.
  std::vector<const Region*> regionsInView() const {
    std::vector<const Region*> regions;
    std::vector<Tint> lines(static_cast<size_t>(area_.height() * zoom_) + 1);
    for (const auto* list : {&highlights_.sites, &highlights_.frames}) {
      for (const Region& region : *list) {
        if (region.rect.top() - 20 > area_.bottom() || region.rect.bottom() < area_.top()) continue;
        const auto line = static_cast<size_t>(std::max(region.rect.top() - area_.top(), 0.0) * zoom_);
        const bool isCovered = zoom_ < curveZoom && !region.isPicked && line < lines.size() &&
                               std::exchange(lines[line], region.tint) == region.tint;
        if (!isCovered) regions.push_back(&region);
      }
    }
    return regions;
  }

  void frame(const Region& region) {
    const QColor colour = colourOf(region.tint);
    QColor fill = softColourOf(region.tint);
    // Frames overlap, and each must stay visible.
    fill.setAlpha(region.tint == Tint::Accent ? 110 : 190);
    const QRectF rect = region.rect.intersected(area_.adjusted(-30 / zoom_, -30 / zoom_, 30 / zoom_, 30 / zoom_));
    if (zoom_ < curveZoom) {
      const double reach = (region.isPicked ? 10 : 3) / zoom_;
      painter_.fillRect(rect.adjusted(-reach, 0, reach, 1 / zoom_),
                        region.isPicked ? colour : softColourOf(region.tint));
      return;
    }
    painter_.setBrush(fill);
    painter_.setPen(pen(colour, region.isPicked ? 2 : 1.2, region.tint == Tint::Near ? Qt::DashLine : Qt::SolidLine));
    painter_.drawRoundedRect(rect, 10, 10);
  }

  void tag(const QRectF& rect, const QString& label, Tint tint) {
    if (label.isEmpty() || !rect.intersects(area_)) return;
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colourOf(tint));
    painter_.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2);
    text(rect, Qt::AlignCenter, label, tagFont_, t_.onAccent, Qt::ElideNone);
  }

  /// A tag that another would cover is left out; the picked ones come last, and win.
  void tags(const std::vector<const Region*>& regions) {
    std::vector<QRectF> taken;
    for (const Region* region : std::views::reverse(regions)) {
      if (region->label.isEmpty()) continue;
      const QRectF rect = region->tagRect();
      if (std::ranges::any_of(taken, [&](const QRectF& other) { return other.intersects(rect); })) continue;
      tag(taken.emplace_back(rect), region->label, region->tint);
    }
  }

  void badge(uint32_t index, const Mark& mark) {
    const QRectF rect = scene_.rectOf(index);
    if (mark.label.empty() || !rect.intersects(area_)) return;
    const double width = std::max(20.0, QFontMetricsF(tagFont_).horizontalAdvance(words(mark.label)) + 10);
    tag({rect.right() + 10 - width, rect.top() - 10, width, 20}, words(mark.label),
        mark.tint == Tint::None ? Tint::Bad : mark.tint);
  }

  /// From afar, many boxes fall on one pixel, and one of them is enough.
  void sketch(std::span<const uint32_t> links, std::span<const uint32_t> boxes) {
    constexpr size_t mostDrawn = 3000;
    QList<QLineF> lines;
    for (size_t i = 0; i < links.size(); i += links.size() / mostDrawn + 1) {
      const std::span<const Point> route = scene_.drawing().routeOf(links[i]);
      lines.append({qt(route.front()), qt(route.back())});
    }
    painter_.setPen(QPen(t_.border, 0));
    painter_.drawLines(lines);
    for (size_t i = 0; i < boxes.size(); i += boxes.size() / mostDrawn + 1) {
      const QRectF rect = scene_.rectOf(boxes[i]);
      painter_.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo({1 / zoom_, 1 / zoom_})),
                        Theme::colourOf(scene_.box(boxes[i]).face->family));
    }
  }

  /// 1 where it has stayed put, and growing from 0 where it is new or has moved.
  double steadiness(uint32_t box) const {
    const auto way = highlights_.travelled.find(box);
    return way != highlights_.travelled.end() && way->second.manhattanLength() < 1 ? 1 : settled();
  }

  void link(uint32_t index) {
    const std::span<const Point> route = scene_.drawing().routeOf(index);
    if (route.back().y < area_.top() || route.front().y > area_.bottom()) return;
    const Link& link = scene_.picture().links[index];
    QPainterPath path(qt(route[0]));
    for (size_t i = 1; i + 2 < route.size(); i += 3) path.cubicTo(qt(route[i]), qt(route[i + 1]), qt(route[i + 2]));
    Tint tint = highlights_.marks.tintOf(scene_.picture(), link);
    if (tint == Tint::None && (highlights_.hoveredLink == index || highlights_.picked.contains(link.from) ||
                               highlights_.picked.contains(link.to)))
      tint = Tint::Accent;
    const bool isMinor = scene_.box(link.from).face->isMinor || scene_.box(link.to).face->isMinor;
    QColor colour = colourOf(tint);
    if (tint == Tint::None && (isMinor || zoom_ < titleZoom)) colour.setAlpha(140);
    painter_.setOpacity(std::min(steadiness(link.from), steadiness(link.to)));
    painter_.strokePath(path, pen(colour, tint == Tint::None ? 1.2 : 2));
    if (zoom_ < titleZoom) return;
    const std::array<Point, 3> arrow = arrowAt(route);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    painter_.drawConvexPolygon(std::array{qt(arrow[0]), qt(arrow[1]), qt(arrow[2])}.data(), 3);
  }

  /// The shape of what it makes, and a rule's name for that.
  void labels(uint32_t index, QPointF shift) {
    const Box& box = scene_.box(index);
    const auto label = [&](const std::string& label, const QFont& font, const QColor& colour, bool isShape) {
      if (label.empty()) return;
      const double width = std::min(QFontMetricsF(font).horizontalAdvance(words(label)) + 1, 200.0);
      text(qt(scene_.drawing().labelPlace(index, static_cast<float>(width), isShape)).translated(shift),
           Qt::AlignLeft | Qt::AlignVCenter, words(label), font, colour);
    };
    label(box.face->shape, smallFont_, t_.faint, true);
    const auto named = highlights_.marks.values.find(box.value);
    if (named != highlights_.marks.values.end() && box.kind != Box::Kind::Output)
      label(named->second.label, nameFont_, t_.accent, false);
  }

  QPen outline(uint32_t index) const {
    if (highlights_.picked.contains(index)) return pen(t_.accent, 2.4);
    if (scene_.box(index).face->isFaulty) return pen(t_.bad, 2.2);
    const auto mark = marked_.find(index);
    if (mark != marked_.end() && mark->second->tint != Tint::None)
      return pen(colourOf(mark->second->tint), mark->second->tint == Tint::Good ? 1.5 : 2.2);
    const Box::Kind kind = scene_.box(index).kind;
    return pen(kind == Box::Kind::Match ? t_.good : kind == Box::Kind::Group ? t_.line : t_.border, 1);
  }

  QColor fillOf(const Box& box) const {
    if (box.face->isFaulty) return t_.badSoft;
    if (box.kind == Box::Kind::Stub || box.face->isMinor) return t_.window;
    if (box.kind == Box::Kind::Match) return t_.goodSoft;
    return box.standsForNodes() ? t_.panel : t_.accentSoft;
  }

  void box(uint32_t index) {
    QRectF rect = scene_.rectOf(index);
    const auto way = highlights_.travelled.find(index);
    if (way != highlights_.travelled.end()) rect.translate(-way->second * highlights_.remaining);
    if (!rect.adjusted(-200, -4, 200, 18).intersects(area_)) return;
    painter_.setOpacity(way == highlights_.travelled.end() ? settled() : 1);
    const Box& box = scene_.box(index);
    if (zoom_ < titleZoom) {
      const bool isQuiet = box.kind == Box::Kind::Stub || box.face->isMinor;
      painter_.fillRect(rect, highlights_.picked.contains(index) ? t_.accent
                              : box.face->isFaulty               ? t_.bad
                              : isQuiet                          ? t_.border
                              : box.kind == Box::Kind::Match     ? t_.good
                                                                 : Theme::colourOf(box.face->family));
      return;
    }
    const double radius = box.standsForNodes() ? 5 : std::min(rect.height() / 2, 16.0);
    painter_.setPen(outline(index));
    painter_.setBrush(fillOf(box));
    if (box.kind == Box::Kind::Group) painter_.drawRoundedRect(rect.translated(4, -4), radius, radius);
    painter_.drawRoundedRect(rect, radius, radius);
    if (box.kind == Box::Kind::Stub || box.face->isMinor) {
      if (zoom_ >= detailZoom) smallWords(box, rect.adjusted(7, 0, -7, 0));
    } else {
      largeWords(index, rect);
    }
    if (zoom_ >= detailZoom) labels(index, rect.topLeft() - scene_.rectOf(index).topLeft());
  }

  void smallWords(const Box& box, const QRectF& rect) {
    if (box.kind == Box::Kind::Stub) {
      text(rect, Qt::AlignCenter, "↑ " + words(box.face->title), smallFont_, t_.faint, Qt::ElideMiddle);
      return;
    }
    const double width = QFontMetricsF(detailFont_).horizontalAdvance(words(box.face->title));
    text(rect, box.face->detail.empty() ? Qt::AlignCenter : Qt::AlignVCenter, words(box.face->title), detailFont_,
         t_.text);
    text(rect.adjusted(width + 5, 0, 0, 0), Qt::AlignVCenter, words(box.face->detail), smallFont_, t_.faint);
  }

  void largeWords(uint32_t index, const QRectF& rect) {
    const Box& box = scene_.box(index);
    const Face& face = *box.face;
    if (box.kind == Box::Kind::Node) {
      painter_.setPen(Qt::NoPen);
      painter_.setBrush(Theme::colourOf(face.family));
      painter_.drawRoundedRect(QRectF(rect.left() + 1, rect.top() + 1, 5, rect.height() - 2), 2.5, 2.5);
    }
    const double inset = box.kind == Box::Kind::Group ? 6 : 4;
    QRectF inside = rect.adjusted(box.standsForNodes() ? 14 : 12, inset, box.standsForNodes() ? -7 : -12, -inset);
    if (const auto tally = highlights_.tallies.find(index); tally != highlights_.tallies.end()) {
      const auto count = [&](const char* sign, uint32_t sites, int line, const QColor& colour) {
        if (sites > 0) text(inside, Qt::AlignRight | line, sign + QString::number(sites), tagFont_, colour);
      };
      count("✓ ", tally->second.matches, Qt::AlignTop, t_.good);
      count("△ ", tally->second.nearMisses, Qt::AlignBottom, t_.near);
      inside.adjust(0, 0, -52, 0);
    }
    const int side = box.standsForNodes() ? Qt::AlignLeft : Qt::AlignHCenter;
    const bool hasDetail = !face.detail.empty() && zoom_ >= detailZoom;
    text(inside, side | (hasDetail ? Qt::AlignTop : Qt::AlignVCenter),
         (box.kind == Box::Kind::Group ? "▸ " : "") + words(face.title), titleFont_, t_.text,
         box.kind == Box::Kind::Node ? Qt::ElideRight : Qt::ElideMiddle);
    if (hasDetail)
      text(inside, side | Qt::AlignBottom, words(face.detail), detailFont_, face.isFaulty ? t_.bad : t_.faint);
    if (face.inner || face.madeByRule)
      text(inside, Qt::AlignRight | Qt::AlignTop, face.inner ? "»" : "✦", detailFont_, t_.accent);
  }

  QPainter& painter_;
  const Scene& scene_;
  const Highlights& highlights_;
  QRectF area_;
  double zoom_;
  /// By box.
  std::unordered_map<uint32_t, const Mark*> marked_;
  const Theme& t_ = theme();
  QFont titleFont_ = drawingFont(13, true), detailFont_ = drawingFont(11), smallFont_ = drawingFont(10),
        tagFont_ = drawingFont(11, true), nameFont_ = codeFont(12, true);
};

}  // namespace

/// It stands to the left of the frame, clear of the lines that enter at its top.
QRectF Region::tagRect() const {
  const double width = QFontMetricsF(drawingFont(11, true)).horizontalAdvance(label) + 18;
  return {rect.left() + std::min(12.0, 44 - width), rect.top() - 10, width, 18};
}

QColor colourOf(Tint tint) {
  const Theme& t = theme();
  return std::array{t.line, t.accent, t.good, t.near, t.bad}[static_cast<size_t>(tint)];
}

void paintScene(QPainter& painter, const Scene& scene, const Highlights& highlights, const QRectF& area, double zoom) {
  ScenePainter(painter, scene, highlights, area, zoom).paint();
}

}  // namespace graft::ui
