#pragma once

#include <QPainter>

#include "ui/canvas/scene.h"

namespace graft::ui {

/// What is drawn over a scene.
struct Highlights {
  std::vector<Region> regions;
  /// The picked site, which shows its differences and its names.
  std::optional<Region> picked;
  NodeId node;

  /// After a change, boxes glide from where they were: the way that each has come, and how much of it is left.
  std::unordered_map<uint32_t, QPointF> travelled;
  double remaining = 0;
};

/// Paints the part of `scene` in `area`, with less detail the smaller `zoom` is. The painter is in scene coordinates.
void paintScene(QPainter& painter, const Scene& scene, const Highlights& highlights, const QRectF& area, double zoom);

}  // namespace graft::ui
