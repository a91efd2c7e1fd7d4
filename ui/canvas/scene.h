// A drawing, indexed so that painting and clicking cost only as much as what is in view.
#pragma once

#include <QRectF>
#include <QString>

#include "core/session/snapshot.h"

namespace graft::ui {

/// A site, as a frame around its boxes.
struct Region {
  QRectF rect;
  QString label;
  std::string rule;
  const Site* site = nullptr;
  bool matches() const { return site->differences.empty(); }
};

class Scene {
 public:
  Scene() = default;
  explicit Scene(std::shared_ptr<const View> view);

  bool isEmpty() const { return !view_; }
  const Drawing& drawing() const { return view_->drawing; }
  const Box& box(uint32_t index) const { return drawing().picture.boxes[index]; }
  GraphId graph() const { return view_ ? drawing().picture.graph : GraphId(); }
  const QRectF& bounds() const { return bounds_; }
  QRectF rectOf(uint32_t box) const;

  /// Those whose heights overlap `area`, and some around them.
  std::vector<uint32_t> boxesNear(const QRectF& area) const { return near(boxRows_, area); }
  std::vector<uint32_t> linksNear(const QRectF& area) const { return near(linkRows_, area); }
  std::optional<uint32_t> boxAt(QPointF point) const;
  std::optional<uint32_t> boxOf(NodeId node) const;
  /// The box of the node that makes this value, or of the input.
  std::optional<uint32_t> boxMaking(ValueId value) const;
  /// Null where none of the nodes is in this graph.
  QRectF rectAround(const std::vector<NodeId>& nodes) const;

  std::optional<Region> regionFor(const Rule& rule, const Site& site) const;
  /// All sites of one rule; or with none, the matches of all that do not overlap, clean-ups left out.
  std::vector<Region> regionsFor(const Snapshot& snapshot, const Findings* only) const;

 private:
  using Rows = std::vector<std::vector<uint32_t>>;
  size_t rowOf(double y) const;
  std::vector<uint32_t> near(const Rows& rows, const QRectF& area) const;

  std::shared_ptr<const View> view_;
  QRectF bounds_;
  Rows boxRows_, linkRows_;
  std::unordered_map<NodeId, uint32_t> byNode_;
  std::unordered_map<ValueId, uint32_t> byValue_;
};

}  // namespace graft::ui
