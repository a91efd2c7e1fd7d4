#pragma once

#include <QWidget>

#include "ui/widgets/painter_surface.h"

namespace graft::ui {

/// Any drawing, in one painted widget that pans and zooms.
class GraphView : public QWidget {
  Q_OBJECT

 public:
  GraphView();

  /// Shows all of it if that is readable, and else its start. Null shows the hint.
  void setDrawing(std::shared_ptr<const Drawing> drawing);
  /// A picture that was put together by hand may give its boxes any small node and value ids to mark them by.
  void setMarks(Marks marks);
  /// What stands in an empty view.
  void setHint(const QString& hint);

  const Scene& scene() const { return *scene_; }
  const Overlay& highlights() const { return highlights_; }
  /// In scene coordinates.
  QRectF visibleArea() const { return {toScene({0, 0}), toScene(QPointF(width(), height()))}; }
  QPointF centre() const { return centre_; }
  QPointF toWidget(QPointF point) const { return (point - centre_) * zoom_ + QRectF(rect()).center(); }
  QPointF toScene(QPointF point) const { return (point - QRectF(rect()).center()) / zoom_ + centre_; }
  double zoom() const { return zoom_; }

  void centreOn(QPointF point);
  void lookAt(QPointF centre, double zoom);
  void zoomBy(double factor) { zoomAround(factor, QRectF(rect()).center()); }
  void fit();
  /// At a readable zoom, however long the graph is.
  void showStart();
  /// Centres them, and zooms only if it must.
  void showNodes(const std::vector<NodeId>& nodes);

 Q_SIGNALS:
  /// What is in view, or highlighted, is different.
  void moved();
  void boxClicked(const graft::Box& box);
  void boxDoubleClicked(const graft::Box& box);

 protected:
  /// Keeps the place and the marks. Null is an empty scene.
  void setScene(std::shared_ptr<const Scene> scene);
  const std::shared_ptr<const Scene>& sharedScene() const { return scene_; }
  Overlay& editHighlights();
  /// Of an area that is too tall, shows `preferred`.
  void showArea(const QRectF& area, QPointF preferred);
  /// All of it if that is legible, and else its start. That holds through changes of size, until the view is moved.
  void showAsMuchAsReads();
  bool fitsItself() const { return fitsItself_; }
  /// Between which zooms a whole drawing is shown.
  void setFittingZooms(double least, double most) { fittingZooms_ = {least, most}; }
  virtual void click(QPointF point, Qt::KeyboardModifiers modifiers);
  virtual QString tipAt(QPointF point) const;

  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QRectF paddedBounds() const;
  double fittingZoom() const;
  void zoomAround(double factor, QPointF point);
  /// The main path in the middle, as far as that leaves `area` in view.
  double middleFor(const QRectF& area, double zoom) const;

  std::shared_ptr<const Scene> scene_ = std::make_shared<const Scene>();
  Overlay highlights_;
  QString hint_;
  QPointF centre_;
  double zoom_ = 1;
  std::pair<double, double> fittingZooms_{0.7, 1};
  /// Until it is moved, a drawing is placed anew whenever the widget's size changes.
  bool fitsItself_ = false;
  std::optional<QPointF> pressedAt_;
  bool dragging_ = false;
};

}  // namespace graft::ui
