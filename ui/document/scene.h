// A drawing, indexed so that painting and clicking cost only as much as what is in view.
#pragma once

#include <QRectF>

#include "core/layout/layout.h"

namespace graft::ui {

inline QRectF qt(const Rect& rect) { return {rect.left, rect.top, rect.width(), rect.height()}; }
inline QPointF qt(Point point) { return {point.x, point.y}; }
Rect plain(const QRectF& rect);

/// Immutable, and made on any thread.
class Scene {
 public:
  /// An empty one.
  Scene();
  explicit Scene(std::shared_ptr<const Drawing> drawing);

  bool isEmpty() const { return picture().boxes.empty(); }
  const Drawing& drawing() const { return *drawing_; }
  const Picture& picture() const { return drawing_->picture; }
  const Box& box(uint32_t index) const { return picture().boxes[index]; }
  QRectF bounds() const { return qt(bounds_); }
  QRectF rectOf(uint32_t box) const { return qt(drawing_->rects[box]); }

  /// Those whose heights overlap `area`, and some around them; from the top down.
  std::span<const uint32_t> boxesNear(const QRectF& area) const;
  std::span<const uint32_t> linksNear(const QRectF& area) const;
  std::optional<uint32_t> boxAt(QPointF point) const;
  /// The box with the nearest centre among those of about the same height.
  std::optional<uint32_t> boxNearest(QPointF point) const;
  std::optional<uint32_t> linkAt(QPointF point, double reach) const;

  /// Its own box, or the one that hides it.
  std::optional<uint32_t> boxOf(NodeId node) const { return lookUp(byNode_, node.index); }
  bool shows(NodeId node) const;
  /// The box of the node that makes this value first, or of the input.
  std::optional<uint32_t> boxMaking(ValueId value) const { return lookUp(byValue_, value.index); }
  ModuleId moduleOf(NodeId node) const {
    return node.index < moduleOfNode_.size() ? moduleOfNode_[node.index] : ModuleId();
  }
  /// Of the last node and those near it. Empty where none of them is in this picture.
  Rect rectAround(const std::vector<NodeId>& nodes) const;
  Rect rectOf(ModuleId module) const {
    return module.index < moduleRects_.size() ? moduleRects_[module.index] : Rect();
  }
  /// Its nodes, those of inner modules included.
  std::vector<NodeId> nodesIn(ModuleId module) const;

  enum class Direction : uint8_t { Up, Down, Left, Right };
  /// Up and down lead along a link, through stubs too; sideways to the next box of about the same height.
  std::optional<uint32_t> neighbourOf(uint32_t index, Direction direction) const;

 private:
  /// Indices in the order of their rows, and where each row starts.
  struct Rows {
    std::vector<uint32_t> items, starts;
  };
  static std::optional<uint32_t> lookUp(const std::vector<uint32_t>& boxes, uint32_t index);
  size_t rowOf(double y) const;
  Rows sorted(const std::vector<uint32_t>& rows) const;
  void indexNodes();
  void indexPlaces();

  std::shared_ptr<const Drawing> drawing_;
  Rect bounds_;
  size_t rowCount_ = 1;
  Rows boxRows_, linkRows_;
  /// For each row, the first row in which a link starts that reaches it.
  std::vector<uint32_t> firstReaching_;
  std::vector<uint32_t> byNode_, byValue_;
  std::vector<ModuleId> moduleOfNode_;
  std::vector<Rect> moduleRects_;
};

}  // namespace graft::ui
