#include "core/layout/drawing_index.h"

#include <numeric>

#include "core/base/algorithm.h"

namespace graft {
namespace {

/// Models are long and thin, so rows alone make a good index.
constexpr float rowHeight = 200;
/// The highest box, with its shape.
constexpr float overhang = 120;

template <class T>
void setAt(std::vector<T>& table, uint32_t index, T item, T filler) {
  if (index == noIndex) return;
  if (index >= table.size()) table.resize(index + index / 2 + 1, filler);
  table[index] = item;
}

}  // namespace

DrawingIndex::DrawingIndex(const Drawing& drawing) : drawing_(drawing) {
  indexNodes();
  indexPlaces();
}

void DrawingIndex::indexNodes() {
  moduleRects_.resize(picture().modules.size());
  const auto cover = [&](ModuleId module, const Rect& rect) {
    if (module) moduleRects_[module.index] = moduleRects_[module.index].united(rect);
  };
  const auto add = [&](NodeId node, uint32_t index, ModuleId module) {
    setAt(byNode_, node.index, index, noIndex);
    setAt(moduleOfNode_, node.index, module, {});
    cover(module, drawing_.rects[index]);
  };
  for (uint32_t i = 0; i < picture().boxes.size(); ++i) {
    if (box(i).kind == Box::Kind::Node) add(box(i).node, i, box(i).module);
    if (box(i).standsForNodes() || box(i).kind == Box::Kind::Input) setAt(byValue_, box(i).value.index, i, noIndex);
  }
  for (const Picture::Hidden& hidden : picture().hidden) add(hidden.node, hidden.box, hidden.module);
  for (size_t i = 0; i < picture().frames.size(); ++i) cover(picture().frames[i].module, drawing_.frameRects[i]);
  for (size_t i = moduleRects_.size(); i-- > 0;) cover(picture().modules[i].parent, moduleRects_[i]);
}

void DrawingIndex::indexPlaces() {
  rowCount_ = static_cast<size_t>(drawing_.bounds.height() / rowHeight) + 1;
  const auto boxRows = mapped(drawing_.rects, [&](const Rect& rect) { return rowOf(rect.top); });
  boxRows_ = Lists::byKey(boxRows, rowCount_);
  linkRows_ = Lists::byKey(mapped(picture().links, [&](const Link& link) { return boxRows[link.from]; }), rowCount_);
  firstReaching_.resize(rowCount_);
  std::iota(firstReaching_.begin(), firstReaching_.end(), 0);
  for (const Link& link : picture().links) {
    uint32_t& first = firstReaching_[rowOf(drawing_.rects[link.to].bottom)];
    first = std::min(first, boxRows[link.from]);
  }
  for (size_t row = rowCount_ - 1; row-- > 0;)
    firstReaching_[row] = std::min(firstReaching_[row], firstReaching_[row + 1]);
}

uint32_t DrawingIndex::rowOf(float y) const {
  return static_cast<uint32_t>(
      std::clamp((y - drawing_.bounds.top) / rowHeight, 0.0F, static_cast<float>(rowCount_ - 1)));
}

std::optional<uint32_t> DrawingIndex::lookUp(const std::vector<uint32_t>& boxes, uint32_t index) {
  return index < boxes.size() && boxes[index] != noIndex ? std::optional(boxes[index]) : std::nullopt;
}

std::span<const uint32_t> DrawingIndex::boxesNear(const Rect& area) const {
  return boxRows_.between(rowOf(area.top - overhang), rowOf(area.bottom + overhang / 2) + 1);
}

std::span<const uint32_t> DrawingIndex::linksNear(const Rect& area) const {
  return linkRows_.between(firstReaching_[rowOf(area.top)], rowOf(area.bottom) + 1);
}

bool DrawingIndex::shows(NodeId node) const {
  const auto index = boxOf(node);
  return index && box(*index).kind == Box::Kind::Node && box(*index).node == node;
}

std::vector<NodeId> DrawingIndex::nodesIn(ModuleId module) const {
  std::vector<NodeId> nodes;
  const uint32_t end = module.index < picture().modules.size() ? picture().modules[module.index].end : 0;
  for (uint32_t i = 0; i < moduleOfNode_.size(); ++i) {
    if (moduleOfNode_[i].index >= module.index && moduleOfNode_[i].index < end) nodes.push_back({i});
  }
  return nodes;
}

Rect DrawingIndex::rectAround(const std::vector<NodeId>& nodes) const {
  constexpr float widestGap = 480;
  std::vector<Rect> rects;
  for (const NodeId node : nodes) {
    if (const auto index = boxOf(node)) rects.push_back(drawing_.rects[*index]);
  }
  if (rects.empty()) return {};
  const float anchor = rects.back().top;
  std::ranges::sort(rects, {}, &Rect::top);
  Rect cluster;
  for (const Rect& rect : rects) {
    const bool isApart = !cluster.isEmpty() && rect.top - cluster.bottom > widestGap;
    if (isApart && rect.top > anchor) break;
    cluster = isApart ? rect : cluster.united(rect);
  }
  return cluster;
}

}  // namespace graft
