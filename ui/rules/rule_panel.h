#pragma once

#include <QCheckBox>
#include <QSplitter>
#include <QTreeView>

#include "ui/document/selection.h"
#include "ui/rules/finding_models.h"

namespace graft::ui {

/// What is chosen, the rules with their counts, and the sites of the picked one.
class RulePanel : public QSplitter {
 public:
  RulePanel(Document& document, Selection& selection);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void showRules();
  void followSelection();

  Document& document_;
  Selection& selection_;
  RuleModel rules_;
  SiteModel sites_;
  QTreeView* ruleView_;
  QTreeView* siteView_;
  QWidget* sets_;
  QCheckBox* withIdle_;
  ElidedLabel* heading_;
  ElidedLabel* forecast_;
  QLabel* hint_;
  /// While the views are made to follow the selection, they must not change it.
  bool following_ = false;
};

}  // namespace graft::ui
