#pragma once

#include <QRubberBand>
#include <QVariantAnimation>

#include "ui/canvas/navigation_history.h"
#include "ui/document/selection.h"
#include "ui/widgets/graph_view.h"

namespace graft::ui {

/// The view of the open model. It follows the document and the selection (canvas.cpp), and picks
/// (canvas_input.cpp).
class Canvas : public GraphView {
  Q_OBJECT

 public:
  Canvas(Document& document, Selection& selection);

  const Framing& framing() const { return framing_; }
  /// The frame of the picked site, if that is in this graph.
  const Region* pickedRegion() const;

  /// Ends the glide after a change at once.
  void settle() { glide_.setCurrentTime(glide_.duration()); }

  bool canGo(bool forwards) const { return navigation_.canGo(forwards); }
  void go(bool forwards);
  /// Lets the user come back here.
  void notePlace();

  /// The picked module, or else the innermost around the picked node that has more than that node.
  ModuleId currentModule() const;
  /// The innermost open module whose title lies above the view.
  ModuleId moduleAroundView() const;
  bool isOpen(ModuleId module) const;
  void setOpen(ModuleId module, bool open);
  /// The frames of all sites but the picked one.
  void setShowsSites(bool shows);

 Q_SIGNALS:
  void placeChanged();
  /// The selection is what the menu is about.
  void menuWanted(QPoint onScreen);
  void copyWanted();

 protected:
  void click(QPointF point, Qt::KeyboardModifiers modifiers) override;
  QString tipAt(QPointF point) const override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  void takeView();
  void takeSites();
  void takeMarks();
  void keepPlace(const Scene& old, QPointF focus);
  void followRoom();
  Place place() const;
  void goTo(const Place& place);
  void reveal(const std::vector<NodeId>& nodes);
  void revealModule(ModuleId module);
  void jumpTo(const QRectF& area, QPointF preferred);

  void pick(const Box& box);
  void open(const Box& box);
  void toggleChip(const Box& box);
  void followToSource(const Box& box);
  void followLink(uint32_t index, QPointF from);
  std::optional<uint32_t> pickedBox() const;
  void hover(std::optional<uint32_t> link);

  Document& document_;
  Selection& selection_;
  uint64_t opening_ = 0;
  /// The second is the first as the last overview left it.
  Framing framing_, overview_;
  /// The size for which another overview has been asked for.
  QSize askedRoom_;
  bool showsSites_ = true;
  /// Owns the sites that the highlights point to.
  std::shared_ptr<const Snapshot> snapshot_;
  /// Where the picked site is, or was if the findings have lost it before the next view has come.
  QRectF pickedRect_;
  QVariantAnimation glide_;
  NavigationHistory navigation_;
  /// What to show once it has been drawn.
  std::vector<NodeId> awaitedNodes_;
  std::optional<Place> awaitedPlace_;
  QRubberBand* band_;
  QPoint bandStart_;
};

}  // namespace graft::ui
