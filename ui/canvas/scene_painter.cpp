#include "ui/canvas/scene_painter.h"

#include <QPainterPath>

#include "core/base/algorithm.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace graft::ui {
namespace {

// The zoom from which each is worth drawing.
constexpr double curveZoom = 0.12;
constexpr double titleZoom = 0.3;
constexpr double detailZoom = 0.55;

QPointF pointOf(Point point) { return {point.x, point.y}; }

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene, const Highlights& highlights, const QRectF& area, double zoom)
      : painter_(painter),
        scene_(scene),
        highlights_(highlights),
        area_(area),
        zoom_(zoom),
        site_(highlights.picked ? highlights.picked->site : nullptr) {}

  void paint() {
    painter_.setRenderHint(QPainter::Antialiasing, zoom_ >= curveZoom);
    std::vector<const Region*> regions;
    for (const Region& region : highlights_.regions) {
      if (region.rect.adjusted(-200, -20, 20, 20).intersects(area_) && !(site_ && region.site->nodes == site_->nodes))
        regions.push_back(&region);
    }
    if (highlights_.picked) regions.push_back(&*highlights_.picked);
    const std::vector<uint32_t> links = scene_.linksNear(area_);
    const std::vector<uint32_t> boxes = scene_.boxesNear(area_);

    painter_.setOpacity(1 - highlights_.remaining);
    for (const Region* region : regions) frame(*region);
    if (zoom_ < curveZoom) {
      sketch(links, boxes);
      return;
    }
    for (const uint32_t index : links) link(index);
    painter_.setOpacity(1);
    for (const uint32_t index : boxes) box(index);
    painter_.setOpacity(1 - highlights_.remaining);
    if (zoom_ < titleZoom) return;
    for (const Region* region : regions) tag(*region);
    if (zoom_ >= detailZoom) labels(links);
    if (site_) badges();
  }

 private:
  QPen pen(const QColor& colour, double width, Qt::PenStyle style = Qt::SolidLine) const {
    return {colour, std::max(width, 1 / zoom_), style};
  }

  void text(const QRectF& rect, int alignment, const QString& words, const QFont& font, const QColor& colour,
            Qt::TextElideMode elide = Qt::ElideRight) {
    painter_.setFont(font);
    painter_.setPen(colour);
    painter_.drawText(rect, alignment | Qt::TextSingleLine, QFontMetricsF(font).elidedText(words, elide, rect.width()));
  }

  void frame(const Region& region) {
    painter_.setBrush(region.matches() ? t_.goodSoft : t_.nearSoft);
    painter_.setPen(pen(region.matches() ? t_.good : t_.near, region.site == site_ ? 2 : 1.2,
                        region.matches() || zoom_ < curveZoom ? Qt::SolidLine : Qt::DashLine));
    painter_.drawRoundedRect(region.rect, 10, 10);
  }

  /// The tag stands to the left of the frame, clear of the lines that enter at its top.
  void tag(const Region& region) {
    const double width = QFontMetricsF(tagFont_).horizontalAdvance(region.label) + 20;
    const QRectF rect(region.rect.left() + std::min(12.0, 44 - width), region.rect.top() - 11, width, 20);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(region.matches() ? t_.good : t_.near);
    painter_.drawRoundedRect(rect, 10, 10);
    text(rect, Qt::AlignCenter, region.label, tagFont_, t_.onAccent);
  }

  /// From afar, many boxes fall on one pixel, and one of them is enough.
  void sketch(const std::vector<uint32_t>& links, const std::vector<uint32_t>& boxes) {
    constexpr size_t mostDrawn = 4000;
    QList<QLineF> lines;
    for (size_t i = 0; i < links.size(); i += links.size() / mostDrawn + 1) {
      const std::vector<Point>& route = scene_.drawing().routes[links[i]];
      lines.append({pointOf(route.front()), pointOf(route.back())});
    }
    painter_.setPen(QPen(t_.border, 0));
    painter_.drawLines(lines);
    for (size_t i = 0; i < boxes.size(); i += boxes.size() / mostDrawn + 1) {
      const QRectF rect = scene_.rectOf(boxes[i]);
      painter_.fillRect(QRectF(rect.topLeft(), rect.size().expandedTo({1 / zoom_, 1 / zoom_})),
                        Theme::colourOf(scene_.box(boxes[i]).family));
    }
  }

  bool isBlamedUse(const Link& link) const {
    return site_ && std::ranges::any_of(site_->differences, [&](const Difference& d) {
             return d.kind == DifferenceKind::OtherUse && scene_.box(link.from).node == d.node &&
                    (d.other ? scene_.box(link.to).node == d.other : scene_.box(link.to).kind == Box::Kind::Output);
           });
  }

  void link(uint32_t index) {
    const Link& link = scene_.drawing().picture.links[index];
    const std::vector<Point>& route = scene_.drawing().routes[index];
    QPainterPath path(pointOf(route[0]));
    for (size_t i = 1; i + 2 < route.size(); i += 3)
      path.cubicTo(pointOf(route[i]), pointOf(route[i + 1]), pointOf(route[i + 2]));
    const bool touchesPicked = highlights_.node && (scene_.box(link.from).node == highlights_.node ||
                                                    scene_.box(link.to).node == highlights_.node);
    const QColor colour = isBlamedUse(link) ? t_.bad : touchesPicked ? t_.accent : t_.line;
    painter_.strokePath(path, pen(colour, colour == t_.line ? 1.2 : 2));
    if (zoom_ < titleZoom) return;
    const QPointF tip = pointOf(route.back());
    QLineF back(tip, pointOf(route[route.size() - 2]));
    if (back.length() < 0.01) back.setP2(tip - QPointF(0, 1));
    back.setLength(8);
    const QPointF side = QPointF(-back.dy(), back.dx()) * 0.42;
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    painter_.drawPolygon(QPolygonF({tip, back.p2() + side, back.p2() - side}));
  }

  /// The rule's name for a value stands on the left of its line, and its shape on the right.
  void labels(const std::vector<uint32_t>& links) {
    std::vector<ValueId> named;
    for (const uint32_t index : links) {
      const Link& link = scene_.drawing().picture.links[index];
      const QPointF start = pointOf(scene_.drawing().routes[index][0]);
      const QRectF from = scene_.rectOf(link.from);
      if (!link.label.empty())
        text({std::max(start.x(), from.center().x()) + 12, from.bottom() + 1, 170, 14}, Qt::AlignLeft, qt(link.label),
             smallFont_, t_.faint);
      if (!site_ || contains(named, link.value)) continue;
      const auto binding = std::ranges::find(site_->bindings, link.value, &Binding::value);
      if (binding == site_->bindings.end()) continue;
      named.push_back(link.value);
      text({std::min(start.x(), from.center().x()) - 132, from.bottom() + 1, 120, 15}, Qt::AlignRight,
           qt(binding->name), nameFont_, t_.accent);
    }
  }

  QPen outline(const Box& box) const {
    if (box.kind != Box::Kind::Node) return pen(t_.border, 1);
    if (box.node == highlights_.node) return pen(t_.accent, 2.4);
    if (site_ && std::ranges::any_of(site_->differences,
                                     [&](const Difference& d) { return d.node == box.node || d.other == box.node; }))
      return pen(t_.bad, 2);
    return site_ && contains(site_->nodes, box.node) ? pen(t_.good, 1.5) : pen(t_.border, 1);
  }

  void box(uint32_t index) {
    const Box& box = scene_.box(index);
    QRectF rect = scene_.rectOf(index);
    const auto way = highlights_.travelled.find(index);
    if (way != highlights_.travelled.end()) rect.translate(-way->second * highlights_.remaining);
    painter_.setOpacity(way == highlights_.travelled.end() ? 1 - highlights_.remaining : 1);
    if (!rect.intersects(area_)) return;
    const bool isNode = box.kind == Box::Kind::Node;
    const double radius = isNode ? 5 : std::min(rect.height() / 2, 16.0);
    painter_.setPen(outline(box));
    painter_.setBrush(zoom_ < titleZoom             ? Theme::colourOf(box.family)
                      : isNode                      ? t_.panel
                      : box.kind == Box::Kind::Stub ? t_.window
                                                    : t_.accentSoft);
    painter_.drawRoundedRect(rect, radius, radius);
    if (zoom_ < titleZoom) return;
    if (box.kind == Box::Kind::Stub) {
      text(rect.adjusted(8, 0, -8, 0), Qt::AlignCenter, "↑ " + qt(box.title), smallFont_, t_.faint, Qt::ElideMiddle);
      return;
    }
    if (isNode) {
      painter_.setPen(Qt::NoPen);
      painter_.setBrush(Theme::colourOf(box.family));
      painter_.drawRoundedRect(QRectF(rect.left() + 1, rect.top() + 1, 5, rect.height() - 2), 2.5, 2.5);
    }
    const QRectF inside = rect.adjusted(isNode ? 14 : 12, 4, isNode ? -6 : -12, -4);
    const int side = isNode ? Qt::AlignLeft : Qt::AlignHCenter;
    const bool hasDetail = !box.detail.empty() && zoom_ >= detailZoom;
    text(inside, side | (hasDetail ? Qt::AlignTop : Qt::AlignVCenter), qt(box.title), titleFont_, t_.text,
         isNode ? Qt::ElideRight : Qt::ElideMiddle);
    if (hasDetail) text(inside, side | Qt::AlignBottom, qt(box.detail), detailFont_, t_.faint);
    if (box.inner || box.madeByRule)
      text(inside, Qt::AlignRight | Qt::AlignTop, box.inner ? "»" : "✦", detailFont_, t_.accent);
  }

  /// Each difference's number, as in the Why panel, on the node to blame.
  void badges() {
    std::unordered_map<NodeId, int> before;
    for (size_t i = 0; i < site_->differences.size(); ++i) {
      const Difference& difference = site_->differences[i];
      const NodeId node = difference.other && scene_.boxOf(difference.other) ? difference.other : difference.node;
      const auto index = scene_.boxOf(node);
      if (!index) continue;
      QRectF rect(0, 0, 20, 20);
      rect.moveCenter(scene_.rectOf(*index).topRight() - QPointF(22 * before[node]++, 0));
      painter_.setPen(Qt::NoPen);
      painter_.setBrush(t_.bad);
      painter_.drawEllipse(rect);
      text(rect, Qt::AlignCenter, QString::number(i + 1), tagFont_, t_.onAccent);
    }
  }

  QPainter& painter_;
  const Scene& scene_;
  const Highlights& highlights_;
  QRectF area_;
  double zoom_;
  const Site* site_;
  const Theme& t_ = theme();
  QFont titleFont_ = textFont(13, true), detailFont_ = textFont(11), smallFont_ = textFont(10),
        tagFont_ = textFont(11, true), nameFont_ = codeFont(12, true);
};

}  // namespace

void paintScene(QPainter& painter, const Scene& scene, const Highlights& highlights, const QRectF& area, double zoom) {
  if (!scene.isEmpty()) ScenePainter(painter, scene, highlights, area, zoom).paint();
}

}  // namespace graft::ui
