#pragma once

#include <array>

#include "core/history/provenance.h"
#include "ui/document/selection.h"
#include "ui/widgets/grouped_model.h"

namespace graft::ui {

class GraphView;

/// A step's rewrites, by rule.
class RewriteModel : public GroupedModel {
 public:
  RewriteModel() : GroupedModel({"", ""}) {}

  void show(const std::vector<RewriteNote>& rewrites);
  /// Null for a rule's own line.
  const RewriteNote* rewriteAt(Place place) const { return place.row < 0 ? nullptr : &groups_[place.group][place.row]; }

 protected:
  int groupCount() const override { return static_cast<int>(groups_.size()); }
  int rowsIn(int group) const override { return static_cast<int>(groups_[group].size()); }
  Cell cell(Place place, int column) const override;

 private:
  std::vector<std::vector<RewriteNote>> groups_;
};

/// The current step, opened to its single rewrites, with the chosen one drawn before and after.
class StepPanel : public QWidget {
  Q_OBJECT

 public:
  StepPanel(Document& document, Selection& selection);

 Q_SIGNALS:
  /// Both are indices.
  void dropWanted(size_t step, size_t rewrite);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void showRewrite();
  const RewriteNote* chosen() const;
  void goNextTo(bool after);

  Document& document_;
  Selection& selection_;
  RewriteModel model_;
  /// Of the step that is listed, with its length, which a split changes.
  std::tuple<uint64_t, uint64_t, size_t> listed_;
  QLabel* title_;
  QTreeView* list_;
  QWidget* details_;
  QLabel* change_;
  std::array<GraphView*, 2> views_;
};

}  // namespace graft::ui
