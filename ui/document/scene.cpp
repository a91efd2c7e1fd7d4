#include "ui/document/scene.h"

#include <QLineF>
#include <cmath>
#include <numeric>

#include "core/base/algorithm.h"
#include "core/layout/cluster.h"

namespace graft::ui {
namespace {

/// Models are long and thin, so rows alone make a good index.
constexpr double rowHeight = 200;
/// Half a box, and its labels.
constexpr double overhang = 60;
constexpr uint32_t nowhere = UINT32_MAX;

template <class T>
void setAt(std::vector<T>& table, uint32_t index, T item, T filler) {
  if (index == UINT32_MAX) return;
  if (index >= table.size()) table.resize(index + index / 2 + 1, filler);
  table[index] = item;
}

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

Scene::Scene() : Scene(std::make_shared<const Drawing>()) {}

Scene::Scene(std::shared_ptr<const Drawing> drawing) : drawing_(std::move(drawing)) {
  indexNodes();
  indexPlaces();
}

void Scene::indexNodes() {
  moduleRects_.resize(picture().modules.size());
  const auto add = [&](NodeId node, uint32_t index, ModuleId module) {
    setAt(byNode_, node.index, index, nowhere);
    setAt(moduleOfNode_, node.index, module, {});
    // Shape arithmetic may stand far from its own module.
    if (module && !box(index).face->isMinor)
      moduleRects_[module.index] = moduleRects_[module.index].united(drawing_->rects[index]);
  };
  for (uint32_t i = 0; i < picture().boxes.size(); ++i) {
    if (box(i).kind == Box::Kind::Node) add(box(i).node, i, box(i).module);
    if (box(i).standsForNodes() || box(i).kind == Box::Kind::Input) setAt(byValue_, box(i).value.index, i, nowhere);
  }
  for (const Picture::Hidden& hidden : picture().hidden) add(hidden.node, hidden.box, hidden.module);
  for (size_t i = moduleRects_.size(); i-- > 0;) {
    if (const ModuleId parent = picture().modules[i].parent)
      moduleRects_[parent.index] = moduleRects_[parent.index].united(moduleRects_[i]);
  }
}

void Scene::indexPlaces() {
  const std::vector<Rect>& rects = drawing_->rects;
  for (const Rect& rect : rects) bounds_ = bounds_.united(rect);
  rowCount_ = static_cast<size_t>(bounds_.height() / rowHeight) + 1;
  const auto boxRows = mapped(rects, [&](const Rect& rect) { return static_cast<uint32_t>(rowOf(rect.top)); });
  boxRows_ = sorted(boxRows);
  linkRows_ = sorted(mapped(picture().links, [&](const Link& link) { return boxRows[link.from]; }));
  firstReaching_.resize(rowCount_);
  std::iota(firstReaching_.begin(), firstReaching_.end(), 0);
  for (const Link& link : picture().links)
    firstReaching_[boxRows[link.to]] = std::min(firstReaching_[boxRows[link.to]], boxRows[link.from]);
  for (size_t row = rowCount_ - 1; row-- > 0;)
    firstReaching_[row] = std::min(firstReaching_[row], firstReaching_[row + 1]);
}

Scene::Rows Scene::sorted(const std::vector<uint32_t>& rows) const {
  Rows result{std::vector<uint32_t>(rows.size()), std::vector<uint32_t>(rowCount_ + 1)};
  for (const uint32_t row : rows) ++result.starts[row + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<uint32_t> next = result.starts;
  for (uint32_t i = 0; i < rows.size(); ++i) result.items[next[rows[i]]++] = i;
  return result;
}

size_t Scene::rowOf(double y) const {
  return static_cast<size_t>(std::clamp((y - bounds_.top) / rowHeight, 0.0, static_cast<double>(rowCount_ - 1)));
}

std::optional<uint32_t> Scene::lookUp(const std::vector<uint32_t>& boxes, uint32_t index) {
  return index < boxes.size() && boxes[index] != nowhere ? std::optional(boxes[index]) : std::nullopt;
}

std::span<const uint32_t> Scene::boxesNear(const QRectF& area) const {
  const uint32_t* items = boxRows_.items.data();
  return {items + boxRows_.starts[rowOf(area.top() - 2 * overhang)],
          items + boxRows_.starts[rowOf(area.bottom() + overhang) + 1]};
}

std::span<const uint32_t> Scene::linksNear(const QRectF& area) const {
  const uint32_t* items = linkRows_.items.data();
  return {items + linkRows_.starts[firstReaching_[rowOf(area.top())]],
          items + linkRows_.starts[rowOf(area.bottom()) + 1]};
}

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
    const std::span<const Point> route = drawing_->routeOf(index);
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

bool Scene::shows(NodeId node) const {
  const auto index = boxOf(node);
  return index && box(*index).kind == Box::Kind::Node;
}

Rect Scene::rectAround(const std::vector<NodeId>& nodes) const {
  std::vector<Rect> rects;
  rects.reserve(nodes.size());
  for (const NodeId node : nodes) {
    if (const auto index = boxOf(node)) rects.push_back(drawing_->rects[*index]);
  }
  return clusterOf(rects);
}

std::vector<NodeId> Scene::nodesIn(ModuleId module) const {
  const std::vector<Module>& modules = picture().modules;
  std::vector<bool> isInside(modules.size());
  for (size_t i = module.index; i < modules.size(); ++i)
    isInside[i] = i == module.index || (modules[i].parent && isInside[modules[i].parent.index]);
  std::vector<NodeId> nodes;
  for (uint32_t i = 0; i < moduleOfNode_.size(); ++i) {
    if (moduleOfNode_[i] && isInside[moduleOfNode_[i].index]) nodes.push_back({i});
  }
  return nodes;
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
