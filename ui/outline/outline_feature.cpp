#include "ui/outline/outline_feature.h"

#include "ui/outline/outline_panel.h"

namespace graft::ui {

void addOutline(Shell& shell, const QList<QAction*>& buttons) {
  auto* outline = new OutlinePanel(shell.document(), shell.selection(), buttons);
  shell.addPanel(outline, "Outline", Side::Left);
  QObject::connect(Docks::dockOf(outline), &QDockWidget::visibilityChanged, outline, &OutlinePanel::setInSight);
}

}  // namespace graft::ui
