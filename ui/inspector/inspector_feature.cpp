#include "ui/inspector/inspector_feature.h"

#include "ui/inspector/node_panel.h"

namespace graft::ui {

void addInspector(Shell& shell) {
  auto* panel = new NodePanel(shell.document(), shell.selection());
  shell.addPanel(panel, "Node", Side::Right);
  QObject::connect(Docks::dockOf(panel), &QDockWidget::visibilityChanged, panel, &NodePanel::setInSight);
  QObject::connect(&shell.selection(), &Selection::nodePicked, panel, [panel] { Shell::offer(panel); });
}

}  // namespace graft::ui
