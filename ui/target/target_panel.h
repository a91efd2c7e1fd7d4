#pragma once

#include "core/ops/target.h"
#include "core/sites/unsupported.h"
#include "ui/shell/shell.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// Lists the nodes that the model's target lacks, with what would remove them, and marks them on the canvas.
class TargetPanel : public Page {
 public:
  TargetPanel(Shell& shell, std::function<void()> askForTarget, std::function<void(const ModelEdit&)> askToComplete);

  bool hasTarget() const { return review_.target != nullptr; }

 private:
  struct Review {
    TargetPtr target;
    int opset = 0;
    std::vector<Unsupported> nodes;
  };

  void ask();
  void take(Review review);
  void refresh();
  void addSummary(QVBoxLayout* column);
  void addGroup(QVBoxLayout* column, std::vector<size_t> group);
  void addHint(QVBoxLayout* card, const EditHint& hint);
  /// The picked node's index among the review's, if it is one of them.
  std::optional<size_t> picked() const;

  Shell& shell_;
  std::function<void()> askForTarget_;
  std::function<void(const ModelEdit&)> askToComplete_;
  Review review_;
  std::optional<size_t> shownPick_;
};

}  // namespace graft::ui
