#pragma once

#include <QRectF>

#include "core/layout/drawing_index.h"

namespace graft::ui {

inline QRectF qt(const Rect& rect) { return {rect.left, rect.top, rect.width(), rect.height()}; }
inline QPointF qt(Point point) { return {point.x, point.y}; }
Rect plain(const QRectF& rect);
Point plain(QPointF point);

/// A drawing with its index, and what the pointer and the keys ask of it. Immutable, and made on any thread.
class Scene : public DrawingIndex {
 public:
  /// An empty one.
  Scene();
  explicit Scene(std::shared_ptr<const Drawing> drawing);

  bool isEmpty() const { return picture().boxes.empty(); }
  QRectF bounds() const { return qt(drawing().bounds); }
  using DrawingIndex::rectOf;
  QRectF rectOf(uint32_t box) const { return qt(drawing().rects[box]); }
  std::span<const uint32_t> boxesNear(const QRectF& area) const { return DrawingIndex::boxesNear(plain(area)); }
  std::span<const uint32_t> linksNear(const QRectF& area) const { return DrawingIndex::linksNear(plain(area)); }

  std::optional<uint32_t> boxAt(QPointF point) const;
  /// The box with the nearest centre among those of about the same height.
  std::optional<uint32_t> boxNearest(QPointF point) const;
  std::optional<uint32_t> linkAt(QPointF point, double reach) const;
  /// The frame whose band with the title is there.
  std::optional<uint32_t> titleAt(QPointF point) const;
  /// The innermost frame around all of `area`.
  std::optional<uint32_t> frameAround(const QRectF& area) const;

  enum class Direction : uint8_t { Up, Down, Left, Right };
  /// Up and down lead along a link, through stubs too; sideways to the next box of about the same height.
  std::optional<uint32_t> neighbourOf(uint32_t index, Direction direction) const;

 private:
  std::shared_ptr<const Drawing> owned_;
};

}  // namespace graft::ui
