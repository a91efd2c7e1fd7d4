#pragma once

#include <QPointF>

#include "core/layout/framing.h"

namespace graft::ui {

/// Where the user has been, in terms that outlast a new layout.
struct Place {
  GraphId graph;
  std::optional<Isolation> isolation;
  /// The box nearest to the middle of the view, and the way from it to the middle.
  NodeId node;
  ValueId value;
  QPointF offset;
  double zoom = 1;
};

/// Back and forward, as in a browser.
class NavigationHistory {
 public:
  bool canGo(bool forwards) const { return !(forwards ? ahead_ : behind_).empty(); }

  void leave(const Place& here) {
    constexpr size_t mostKept = 200;
    if (behind_.size() == mostKept) behind_.erase(behind_.begin());
    behind_.push_back(here);
    ahead_.clear();
  }

  /// Needs canGo().
  Place go(bool forwards, const Place& here) {
    std::vector<Place>& from = forwards ? ahead_ : behind_;
    (forwards ? behind_ : ahead_).push_back(here);
    Place there = std::move(from.back());
    from.pop_back();
    return there;
  }

 private:
  std::vector<Place> behind_, ahead_;
};

}  // namespace graft::ui
