#pragma once

#include <QPainter>

#include "core/layout/marks.h"
#include "ui/document/scene.h"

namespace graft {
struct Rule;
struct Site;
}  // namespace graft

namespace graft::ui {

/// A frame around some boxes.
struct Region {
  QRectF rect;
  Tint tint = Tint::Accent;
  QString label;
  bool isPicked = false;
  /// Where it stands for a site.
  const Rule* rule = nullptr;
  const Site* site = nullptr;

  QRectF tagRect() const;
};

struct Tally {
  uint32_t matches = 0, nearMisses = 0;
};

/// What is drawn over a scene.
struct Highlights {
  /// The many sites, and over them the frames of the marks.
  std::vector<Region> sites, frames;
  Marks marks;
  /// Boxes, by index.
  std::unordered_set<uint32_t> picked;
  std::unordered_map<uint32_t, Tally> tallies;
  std::optional<uint32_t> hoveredLink;

  /// After a change, boxes glide from where they were: the way that each has come, and how much of it is left.
  std::unordered_map<uint32_t, QPointF> travelled;
  double remaining = 0;
};

QColor colourOf(Tint tint);

/// Paints the part of `scene` in `area`, with less detail the smaller `zoom` is. The painter is in scene coordinates.
void paintScene(QPainter& painter, const Scene& scene, const Highlights& highlights, const QRectF& area, double zoom);

}  // namespace graft::ui
