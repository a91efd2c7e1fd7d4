#include "ui/document/scene.h"

#include <QLineF>
#include <cmath>

#include "core/layout/face.h"

namespace graft::ui {
namespace {

/// How far up and down a box still counts as of the same height.
constexpr double rowHeight = 200;

QPointF onCurve(std::span<const Point> curve, double t) {
  const double s = 1 - t;
  return s * s * s * qt(curve[0]) + 3 * s * s * t * qt(curve[1]) + 3 * s * t * t * qt(curve[2]) +
         t * t * t * qt(curve[3]);
}

/// The one of the lowest cost, if any cost is finite.
template <class Range, class Cost>
std::optional<uint32_t> cheapest(const Range& candidates, Cost cost) {
  std::optional<uint32_t> best;
  double lowest = INFINITY;
  for (const uint32_t candidate : candidates) {
    if (const double price = cost(candidate); price < lowest) {
      lowest = price;
      best = candidate;
    }
  }
  return best;
}

}  // namespace

Rect plain(const QRectF& rect) {
  return {static_cast<float>(rect.left()), static_cast<float>(rect.top()), static_cast<float>(rect.right()),
          static_cast<float>(rect.bottom())};
}

Point plain(QPointF point) { return {static_cast<float>(point.x()), static_cast<float>(point.y())}; }

Scene::Scene() : Scene(std::make_shared<const Drawing>()) {}

Scene::Scene(std::shared_ptr<const Drawing> drawing) : DrawingIndex(*drawing), owned_(std::move(drawing)) {}

std::optional<uint32_t> Scene::boxAt(QPointF point) const {
  return cheapest(boxesNear({point, point}),
                  [&](uint32_t index) { return rectOf(index).contains(point) ? 0 : INFINITY; });
}

std::optional<uint32_t> Scene::boxNearest(QPointF point) const {
  return cheapest(boxesNear(QRectF(point, point).adjusted(0, -rowHeight, 0, rowHeight)), [&](uint32_t index) {
    return QLineF(point, rectOf(index).center()).length() + (box(index).standsForNodes() ? 0 : rowHeight);
  });
}

std::optional<uint32_t> Scene::linkAt(QPointF point, double reach) const {
  return cheapest(linksNear({point, point}), [&](uint32_t index) {
    const std::span<const Point> route = drawing().routeOf(index);
    double nearest = INFINITY;
    for (size_t i = 0; i + 3 < route.size(); i += 3) {
      if (point.y() < route[i].y - reach || point.y() > route[i + 3].y + reach) continue;
      const int steps = 2 + static_cast<int>(QLineF(qt(route[i]), qt(route[i + 3])).length() / 3);
      for (int step = 0; step <= steps; ++step)
        nearest = std::min(nearest, QLineF(point, onCurve(route.subspan(i), 1.0 * step / steps)).length());
    }
    return nearest <= reach ? nearest : INFINITY;
  });
}

std::optional<uint32_t> Scene::titleAt(QPointF point) const {
  const std::optional<uint32_t> frame = frameAround({point, point});
  return frame && point.y() < drawing().frameRects[*frame].top + metrics::frameTitleHeight ? frame : std::nullopt;
}

std::optional<uint32_t> Scene::frameAround(const QRectF& area) const {
  for (auto i = static_cast<uint32_t>(drawing().frameRects.size()); i-- > 0;) {
    if (drawing().frameRects[i].contains(plain(area))) return i;
  }
  return std::nullopt;
}

std::optional<uint32_t> Scene::neighbourOf(uint32_t index, Direction direction) const {
  const QPointF centre = rectOf(index).center();
  if (direction == Direction::Left || direction == Direction::Right) {
    return cheapest(boxesNear(rectOf(index).adjusted(0, -rowHeight, 0, rowHeight)), [&](uint32_t other) {
      const QPointF way = rectOf(other).center() - centre;
      const double across = direction == Direction::Right ? way.x() : -way.x();
      return box(other).standsForNodes() && across > rectOf(index).width() / 2 ? across + 4 * std::abs(way.y())
                                                                               : INFINITY;
    });
  }
  std::vector<uint32_t> linked;
  for (const Link& link : picture().links) {
    const bool isStub = box(link.from).kind == Box::Kind::Stub;
    if (link.from != index && link.to != index && !isStub) continue;
    const uint32_t from = isStub ? boxOf(box(link.from).node).value_or(link.from) : link.from;
    if ((direction == Direction::Down ? from : link.to) == index) linked.push_back(from == index ? link.to : from);
  }
  // The data's way comes before the shapes'.
  return cheapest(linked, [&](uint32_t other) {
    if (!box(other).standsForNodes()) return static_cast<double>(INFINITY);
    return QLineF(centre, rectOf(other).center()).length() + (box(other).face->isMinor ? 1e9 : 0);
  });
}

}  // namespace graft::ui
