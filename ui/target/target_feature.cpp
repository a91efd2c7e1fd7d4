#include "ui/target/target_feature.h"

#include <QFileDialog>

#include "ui/target/target_panel.h"
#include "ui/target/target_steps.h"

namespace graft::ui {
namespace {

void askForTarget(Shell& shell) {
  const QString name = QFileDialog::getOpenFileName(&shell.window(), "Choose a target",
                                                    dialogPathOf(shell.document().status().path.parent_path()),
                                                    "Targets (*.json);;All files (*)");
  if (!name.isEmpty()) chooseTarget(shell.document(), pathOf(name));
}

}  // namespace

void addTarget(Shell& shell, std::function<void(const ModelEdit&)> askToComplete) {
  auto* panel = new TargetPanel(shell, [&shell] { askForTarget(shell); }, std::move(askToComplete));
  shell.addPanel(panel, "Target", Side::Right);
  Document* document = &shell.document();
  shell.addSeparator(Menu::Rules);
  shell.add(Menu::Rules, {"Choose a &target…",
                          {},
                          [&shell] { askForTarget(shell); },
                          [=] { return document->isWhole(); },
                          {},
                          "Marks the nodes that a device lacks, and keeps the rules to what it has."});
  shell.add(Menu::Rules, {"&Fit to the target",
                          {},
                          [=] { fitToTarget(*document); },
                          [=] { return panel->hasTarget(); },
                          {},
                          "Converts the opset, applies all rules, and lowers what the target still lacks."});
  shell.add(Menu::Rules,
            {"For&get the target", {}, [=] { forgetTarget(*document); }, [=] { return panel->hasTarget(); }});
}

}  // namespace graft::ui
