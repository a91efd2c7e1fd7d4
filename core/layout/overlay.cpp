#include "core/layout/overlay.h"

#include <cmath>

#include "core/base/algorithm.h"

namespace graft {
namespace {

/// With its shape. It is less than the room that the layout leaves around a box.
Rect paddedRectOf(const Drawing& drawing, uint32_t box) {
  Rect rect = drawing.rects[box].grown(0, 4).united(drawing.shapeOf(box)).grown(7, 0);
  rect.bottom += drawing.picture.boxes[box].face->shape.empty() ? 0.0F : 1.0F;
  return rect;
}

/// Costs are shaded against the dearest box, and errors by their logarithm, from rounding up to the whole range.
std::unordered_map<uint32_t, Shade> shadesOf(const DrawingIndex& index, const Gauge& gauge) {
  constexpr double leastNamedShare = 0.01;
  constexpr double decades = 6;
  const bool isCost = gauge.kind == Gauge::Kind::Cost;
  std::unordered_map<uint32_t, double> amounts;
  double total = 0;
  double most = 0;
  for (const auto& [node, amount] : gauge.amounts) {
    const auto box = index.boxOf(node);
    if (!box || amount <= 0) continue;
    double& sum = amounts[*box];
    sum = isCost ? sum + amount : std::max(sum, amount);
    total += amount;
    most = std::max(most, sum);
  }
  std::unordered_map<uint32_t, Shade> shades;
  for (const auto& [box, amount] : amounts) {
    const double strength = isCost ? amount / most : std::clamp(1 + std::log10(amount) / decades, 0.0, 1.0);
    const bool isNamed = isCost ? amount >= leastNamedShare * total : strength > 0;
    shades[box] = {static_cast<float>(strength), {isCost ? Tint::Near : Tint::Bad, isNamed ? gauge.text(amount) : ""}};
  }
  return shades;
}

}  // namespace

Region regionAround(const DrawingIndex& index, const std::vector<NodeId>& nodes) {
  Region region;
  for (const NodeId node : nodes) {
    const auto box = index.boxOf(node);
    if (!index.shows(node) && !(box && index.box(*box).kind == Box::Kind::Match)) continue;
    region.boxes.push_back(*box);
    region.rect = region.rect.united(paddedRectOf(index.drawing(), *box));
  }
  sortUnique(region.boxes);
  std::ranges::stable_sort(region.boxes, {}, [&](uint32_t box) { return index.drawing().rects[box].top; });
  return region;
}

std::vector<Rect> piecesOf(const DrawingIndex& index, const Region& region) {
  constexpr float widestGap = 160;
  const Drawing& drawing = index.drawing();
  const std::unordered_set<uint32_t> own(region.boxes.begin(), region.boxes.end());
  const auto hasStranger = [&](const Rect& rect) {
    return std::ranges::any_of(index.boxesNear(rect), [&](uint32_t box) {
      return (drawing.rects[box].intersects(rect) ||
              (!drawing.shapeOf(box).isEmpty() && drawing.shapeOf(box).intersects(rect))) &&
             !own.contains(box);
    });
  };
  std::vector<std::pair<Rect, uint32_t>> pieces;
  for (const uint32_t box : region.boxes) {
    std::pair piece(paddedRectOf(drawing, box), index.box(box).frame);
    // Each merger may bring it near to a piece that it has passed over.
    for (size_t i = pieces.size(); i-- > 0;) {
      const Rect both = piece.first.united(pieces[i].first);
      if (pieces[i].second != piece.second || piece.first.top - pieces[i].first.bottom > widestGap || hasStranger(both))
        continue;
      piece.first = both;
      pieces.erase(pieces.begin() + static_cast<ptrdiff_t>(i));
      i = pieces.size();
    }
    pieces.push_back(piece);
  }
  std::ranges::stable_sort(pieces, {}, [](const auto& piece) { return piece.first.top; });
  return mapped(pieces, [](const auto& piece) { return piece.first; });
}

void Overlay::setMarks(const DrawingIndex& index, Marks given) {
  marks = std::move(given);
  marked.clear();
  for (const auto& [node, mark] : marks.nodes) {
    const auto box = index.boxOf(node);
    if (!box) continue;
    const auto [known, isNew] = marked.try_emplace(*box, mark);
    if (!isNew && std::tie(mark.tint, mark.label) > std::tie(known->second.tint, known->second.label))
      known->second = mark;
  }
  shades = marks.gauge ? shadesOf(index, *marks.gauge) : decltype(shades)();
  frames.clear();
  for (const Marks::Frame& frame : marks.frames) {
    Region region = regionAround(index, frame.nodes);
    region.tint = frame.tint;
    region.label = frame.label;
    region.isPicked = true;
    if (!region.boxes.empty()) frames.push_back(std::move(region));
  }
  for (const auto& [root, tally] : marks.tallies) count(index, root, tally);
}

void Overlay::count(const DrawingIndex& index, NodeId root, Tally tally) {
  const auto box = index.boxOf(root);
  if (box && index.box(*box).kind != Box::Kind::Match && !index.shows(root)) tallies[*box].add(tally);
}

}  // namespace graft
