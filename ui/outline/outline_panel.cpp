#include "ui/outline/outline_panel.h"

#include <QScopedValueRollback>
#include <QScrollBar>

#include "ui/style/controls.h"
#include "ui/widgets/tallies.h"

namespace graft::ui {

OutlinePanel::OutlinePanel(Document& document, Selection& selection, const QList<QAction*>& buttons)
    : document_(document),
      selection_(selection),
      tree_(listOf(model_, "outline")),
      hint_(paragraph("This graph names no modules, and is too small to need any.", Tone::Faint)) {
  setObjectName("page");
  setAttribute(Qt::WA_StyledBackground);
  tree_->setIndentation(12);
  tree_->setExpandsOnDoubleClick(false);
  tree_->setTextElideMode(Qt::ElideMiddle);
  hint_->setContentsMargins(14, 8, 14, 0);
  hint_->setAlignment(Qt::AlignTop);
  auto* row = new QHBoxLayout;
  row->setContentsMargins(14, 4, 8, 0);
  row->addWidget(new ElidedLabel("Groups", Tone::Faint), 1);
  for (QAction* action : buttons) row->addWidget(iconButton(action));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addLayout(row);
  column->addWidget(hint_, 1);
  column->addWidget(tree_, 1);

  connect(&document, &Document::viewChanged, this, &OutlinePanel::takeView);
  connect(&selection, &Selection::changed, this, &OutlinePanel::takeSites);
  connect(&selection, &Selection::nodePicked, this, &OutlinePanel::followSelection);
  connect(tree_, &QTreeView::expanded, this,
          [this](const QModelIndex& index) { unfolded_.insert(ModuleModel::moduleAt(index)); });
  connect(tree_, &QTreeView::collapsed, this,
          [this](const QModelIndex& index) { unfolded_.erase(ModuleModel::moduleAt(index)); });
  connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& picked) {
    if (following_ || picked.isEmpty()) return;
    const QScopedValueRollback guard(following_, true);
    selection_.pickModule(ModuleModel::moduleAt(picked.indexes()[0]));
    Q_EMIT selection_.moduleRevealWanted(selection_.module());
  });
  connect(tree_, &QTreeView::doubleClicked, this, [this](const QModelIndex& index) {
    document_.reframe([scene = document_.scene(), module = ModuleModel::moduleAt(index)](Framing& framing) {
      // One inside a closed group is out of sight, so it is to be shown.
      const std::vector<Module>& modules = scene->picture().modules;
      const auto isOpen = [&](ModuleId id) { return framing.isOpen(modules, id); };
      std::ranges::all_of(outwardsFrom(modules, module), isOpen) ? framing.collapse(modules, module)
                                                                 : framing.expand(modules, module);
    });
  });
}

void OutlinePanel::setInSight(bool inSight) {
  isInSight_ = inSight;
  takeView();
  followSelection();
}

void OutlinePanel::takeView() {
  if (!document_.view() || !isInSight_) return;
  const QScopedValueRollback guard(following_, true);
  const View& view = *document_.view();
  const bool isNewModel = std::exchange(opening_, view.opening) != view.opening;
  const int scrolled = tree_->verticalScrollBar()->value();
  const ModuleId current = ModuleModel::moduleAt(tree_->currentIndex());
  if (isNewModel) unfolded_.clear();
  if (model_.show(document_.scene(), view.framing) || isNewModel) {
    for (const ModuleId module : std::set(unfolded_)) tree_->expand(model_.indexOf(module));
    if (!isNewModel) tree_->setCurrentIndex(model_.indexOf(current));
    tree_->verticalScrollBar()->setValue(isNewModel ? 0 : scrolled);
  }
  hint_->setVisible(model_.rowCount() == 0);
  tree_->setVisible(model_.rowCount() > 0);
  takeSites();
}

void OutlinePanel::takeSites() {
  const std::shared_ptr<const Snapshot>& snapshot = document_.snapshot();
  if (!isInSight_ || !snapshot || !document_.view()) return;
  model_.setTallies(snapshot->opening == opening_
                        ? talliesOfModules(*document_.scene(), *snapshot, selection_.findings())
                        : std::vector<Tally>());
}

void OutlinePanel::followSelection() {
  if (following_ || !isInSight_ || !document_.scene()) return;
  const QScopedValueRollback guard(following_, true);
  const QModelIndex index =
      model_.indexOf(selection_.module() ? selection_.module() : document_.scene()->moduleOf(selection_.node()));
  tree_->setCurrentIndex(index);
  if (index.isValid()) tree_->scrollTo(index);
}

}  // namespace graft::ui
