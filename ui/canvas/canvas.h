#pragma once

#include <QVariantAnimation>
#include <QWidget>

#include "ui/canvas/scene_painter.h"
#include "ui/document/selection.h"

namespace graft::ui {

/// The graph: one painted widget that pans, zooms and picks.
class Canvas : public QWidget {
  Q_OBJECT

 public:
  Canvas(Document& document, Selection& selection);

  const Scene& scene() const { return scene_; }
  const Highlights& highlights() const { return highlights_; }
  /// In scene coordinates.
  QRectF visibleArea() const { return {toScene({0, 0}), toScene(QPointF(width(), height()))}; }
  QPointF toWidget(QPointF point) const { return (point - centre_) * zoom_ + QRectF(rect()).center(); }
  double zoom() const { return zoom_; }

  void centreOn(QPointF point);
  void zoomBy(double factor) { zoomAround(factor, QRectF(rect()).center()); }
  void fit();
  /// Picks the next node whose operator or name contains `text`. False if there is none.
  bool findNext(const QString& text);

 Q_SIGNALS:
  /// What is in view, or highlighted, is different.
  void moved();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  QPointF toScene(QPointF point) const { return (point - QRectF(rect()).center()) / zoom_ + centre_; }
  void zoomAround(double factor, QPointF point);
  void takeView();
  void keepPlace(const Scene& old);
  void showStart();
  void takeSelection();
  void reveal(const std::vector<NodeId>& nodes);
  void click(QPointF point);
  void walk(bool downwards);

  Document& document_;
  Selection& selection_;
  Scene scene_;
  uint64_t opening_ = 0;
  /// Owns the sites that the highlights point to.
  std::shared_ptr<const Snapshot> snapshot_;
  std::optional<Site> pickedSite_;
  Highlights highlights_;
  QVariantAnimation glide_;
  /// What to reveal once its graph has been drawn.
  std::vector<NodeId> awaited_;

  QPointF centre_;
  double zoom_ = 1;
  std::optional<QPointF> pressedAt_;
  bool dragging_ = false;
};

}  // namespace graft::ui
