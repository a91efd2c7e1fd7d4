#include "ui/canvas/scene.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "ui/style/widgets.h"

namespace graft::ui {
namespace {

/// Models are long and thin, so rows alone make a good index.
constexpr double rowHeight = 400;

}  // namespace

Scene::Scene(std::shared_ptr<const View> view) : view_(std::move(view)) {
  const Picture& picture = drawing().picture;
  for (uint32_t i = 0; i < picture.boxes.size(); ++i) {
    bounds_ |= rectOf(i);
    if (box(i).kind == Box::Kind::Node) byNode_[box(i).node] = i;
    if (box(i).kind == Box::Kind::Node || box(i).kind == Box::Kind::Input) byValue_[box(i).value] = i;
  }
  boxRows_.resize(static_cast<size_t>(bounds_.height() / rowHeight) + 1);
  linkRows_.resize(boxRows_.size());
  for (uint32_t i = 0; i < picture.boxes.size(); ++i) boxRows_[rowOf(rectOf(i).center().y())].push_back(i);
  for (uint32_t i = 0; i < picture.links.size(); ++i) {
    const size_t last = rowOf(rectOf(picture.links[i].to).top());
    for (size_t row = rowOf(rectOf(picture.links[i].from).bottom()); row <= last; ++row) linkRows_[row].push_back(i);
  }
}

QRectF Scene::rectOf(uint32_t box) const {
  QRectF rect(0, 0, drawing().picture.boxes[box].width, drawing().picture.boxes[box].height);
  rect.moveCenter({drawing().centres[box].x, drawing().centres[box].y});
  return rect;
}

size_t Scene::rowOf(double y) const {
  return static_cast<size_t>(
      std::clamp((y - bounds_.top()) / rowHeight, 0.0, static_cast<double>(boxRows_.size() - 1)));
}

std::vector<uint32_t> Scene::near(const Rows& rows, const QRectF& area) const {
  constexpr double reach = 60;
  std::vector<uint32_t> found;
  if (rows.empty()) return found;
  for (size_t row = rowOf(area.top() - reach); row <= rowOf(area.bottom() + reach); ++row) append(found, rows[row]);
  sortUnique(found);
  return found;
}

std::optional<uint32_t> Scene::boxAt(QPointF point) const {
  for (const uint32_t index : boxesNear({point, point})) {
    if (rectOf(index).contains(point)) return index;
  }
  return std::nullopt;
}

std::optional<uint32_t> Scene::boxOf(NodeId node) const {
  const auto found = byNode_.find(node);
  return found == byNode_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint32_t> Scene::boxMaking(ValueId value) const {
  const auto found = byValue_.find(value);
  return found == byValue_.end() ? std::nullopt : std::optional(found->second);
}

QRectF Scene::rectAround(const std::vector<NodeId>& nodes) const {
  QRectF rect;
  for (const NodeId node : nodes) {
    if (const auto index = boxOf(node)) rect |= rectOf(*index);
  }
  return rect;
}

std::optional<Region> Scene::regionFor(const Rule& rule, const Site& site) const {
  const QRectF rect = rectAround(site.nodes);
  if (rect.isNull()) return std::nullopt;
  const std::string label = site.differences.empty()
                                ? "✓ " + rule.name
                                : fmt::format("△ {} · {}", rule.name, counted(site.differences.size(), "difference"));
  return Region{rect.adjusted(-20, -13, 20, 17), qt(label), rule.name, &site};
}

std::vector<Region> Scene::regionsFor(const Snapshot& snapshot, const Findings* only) const {
  std::vector<Region> regions;
  std::unordered_set<NodeId> framed;
  for (const Findings& findings : snapshot.findings) {
    if (only ? &findings != only : findings.rule->isPass) continue;
    for (const Site& site : findings.matches) {
      if (!only && std::ranges::any_of(site.nodes, [&](NodeId node) { return framed.contains(node); })) continue;
      if (!only) framed.insert(site.nodes.begin(), site.nodes.end());
      if (auto region = regionFor(*findings.rule, site)) regions.push_back(std::move(*region));
    }
    for (const Site& site : only ? std::span(findings.nearMisses) : std::span<const Site>()) {
      if (auto region = regionFor(*findings.rule, site)) regions.push_back(std::move(*region));
    }
  }
  return regions;
}

}  // namespace graft::ui
