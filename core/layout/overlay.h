// Marks, once they are tied to the boxes of one drawing.
#pragma once

#include <unordered_set>

#include "core/layout/drawing_index.h"
#include "core/layout/marks.h"

namespace graft {

struct Rule;
struct Site;

/// A frame around some boxes, such as those of a match.
struct Region {
  /// From the top down.
  std::vector<uint32_t> boxes;
  /// Around them all.
  Rect rect;
  Tint tint = Tint::Accent;
  std::string label;
  bool isPicked = false;
  /// Where it stands for a site.
  const Rule* rule = nullptr;
  const Site* site = nullptr;
};

/// Of those nodes that have boxes of their own, or else are a match's box. It may have none.
Region regionAround(const DrawingIndex& index, const std::vector<NodeId>& nodes);

/// One rectangle around a region's boxes; several, where one would enclose a stranger.
std::vector<Rect> piecesOf(const DrawingIndex& index, const Region& region);

/// What a gauge makes of one box.
struct Shade {
  /// From 0 to 1.
  float strength = 0;
  /// It has no label where the amount is too small to matter.
  Mark badge;
};

struct Overlay {
  Overlay() = default;
  Overlay(const DrawingIndex& index, Marks given) { setMarks(index, std::move(given)); }
  /// Sets the members down to `frames`, and adds to the tallies.
  void setMarks(const DrawingIndex& index, Marks given);
  /// Does nothing where that node is in sight.
  void count(const DrawingIndex& index, NodeId root, Tally tally);

  Marks marks;
  /// By box, the gravest mark of its nodes.
  std::unordered_map<uint32_t, Mark> marked;
  std::unordered_map<uint32_t, Shade> shades;
  /// The marks' frames, which are drawn over the many sites.
  std::vector<Region> frames, sites;
  /// By box.
  std::unordered_map<uint32_t, Tally> tallies;
  std::unordered_set<uint32_t> picked;
  /// Its frames are outlined.
  ModuleId pickedModule;
  std::optional<uint32_t> hoveredLink;

  /// After a change, things glide from where they were: for boxes the way that each has come, for frames their old
  /// places, and how much of that is left.
  std::unordered_map<uint32_t, Point> travelled;
  std::unordered_map<uint32_t, Rect> oldFrames;
  float remaining = 0;
};

}  // namespace graft
