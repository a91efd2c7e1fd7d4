#pragma once

#include <QLabel>

#include "core/project/side_by_side.h"
#include "core/run/first_difference.h"
#include "ui/widgets/graph_view.h"

namespace graft::ui {

/// A comparison with its drawings indexed, which takes too long for the window's thread.
struct IndexedDiff : SideBySide {
  explicit IndexedDiff(SideBySide diff);
  std::array<std::map<GraphId, std::shared_ptr<const Scene>>, 2> scenes;
};

/// Both models side by side. Moving one moves the other, so that the nodes they share stay level.
class DiffPanes : public QWidget {
  Q_OBJECT

 public:
  /// Each header stands above its pane.
  explicit DiffPanes(const std::array<QWidget*, 2>& headers);

  /// Null shows the hint.
  void show(std::shared_ptr<const IndexedDiff> diff, const QString& hint = {});
  void showChange(size_t index);
  /// Shades both by their errors, and goes to the first pair that parts. Null takes the shades away.
  void showErrors(const ValueComparison* values);
  GraphView& view(DiffSide side) const;

 Q_SIGNALS:
  void changeClicked(size_t index);

 private:
  class Pane;

  void showGraph(size_t side, GraphId graph);
  void showSpots(const std::array<SideBySide::Spot, 2>& spots, Tint tint);
  void lead(size_t side);

  std::shared_ptr<const IndexedDiff> diff_;
  std::array<std::shared_ptr<const Gauge>, 2> gauges_;
  std::array<Pane*, 2> panes_{};
  std::array<QLabel*, 2> scopes_{};
  /// While set, a pane's moves are not the user's.
  bool placing_ = false;
};

}  // namespace graft::ui
