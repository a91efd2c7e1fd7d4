#include "ui/rules/rules_feature.h"

#include <QInputDialog>

#include "core/ops/schema.h"
#include "ui/rules/chosen_sets.h"
#include "ui/rules/rule_panel.h"
#include "ui/rules/why_panel.h"

namespace graft::ui {
namespace {

bool canApply(const LiveFindings* findings) {
  return findings && findings->rule->changesModel() && !findings->matches.empty();
}

void chooseOpset(Shell& shell) {
  bool chosen = false;
  const int opset = QInputDialog::getInt(&shell.window(), "Graft", "Convert the model to opset",
                                         shell.document().status().opset, 7, newestOpset(), 1, &chosen);
  if (chosen) shell.document().convertOpset(opset);
}

void addEditing(Shell& shell) {
  Document* document = &shell.document();
  const Status* status = &document->status();
  QAction* undo =
      shell.add(Menu::Edit, {"&Undo", QKeySequence::keyBindings(QKeySequence::Undo), [=] { document->undo(); },
                             [=] { return status->position > 0; }, iconOf(Icon::Undo)});
  QAction* redo = shell.add(Menu::Edit, {"&Redo",
                                         {QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")},
                                         [=] { document->redo(); },
                                         [=] { return status->position < status->steps.size(); },
                                         iconOf(Icon::Redo)});
  shell.toolBar().addActions({undo, redo});
  shell.addSeparator(Menu::Edit);
  shell.add(Menu::Edit,
            {"&Convert the opset…", {}, [&shell] { chooseOpset(shell); }, [=] { return document->isWhole(); }});
}

void addApplying(Shell& shell) {
  Document* document = &shell.document();
  Selection* selection = &shell.selection();
  shell.addToGraphMenu(
      shell.add(Menu::Rules, {"Apply &here",
                              {QKeySequence("Ctrl+Return")},
                              [=] { document->applySite(selection->findings()->rule->name, *selection->site()); },
                              [=] {
                                return document->isWhole() && selection->site() &&
                                       selection->site()->differences.empty() && canApply(selection->findings());
                              }}));
  shell.add(Menu::Rules, {"Apply this &rule",
                          {QKeySequence("Ctrl+R")},
                          [=] { document->applyRule(selection->findings()->rule->name); },
                          [=] { return document->isWhole() && canApply(selection->findings()); }});
  QAction* all =
      shell.add(Menu::Rules, {"Apply &all",
                              {QKeySequence("Ctrl+Shift+R")},
                              [=] { document->applyAll(); },
                              [=] {
                                return document->isWhole() &&
                                       std::ranges::any_of(document->snapshot()->findings, canApply, &FindingsPtr::get);
                              },
                              {},
                              "Rewrites with every rule until nothing matches."});
  all->setIcon(iconOf(Icon::Apply, true));
  all->setIconVisibleInMenu(false);
  shell.addSeparator(Menu::Rules);
  shell.addToGraphMenu(shell.add(Menu::Rules, {"&Why not here?",
                                               {QKeySequence("F1")},
                                               [=] { Q_EMIT selection->whyNotWanted(selection->node()); },
                                               [=] { return static_cast<bool>(selection->node()); }}));
  shell.addSeparator(Menu::Rules);
  QAction* verify = shell.add(Menu::Rules, {"&Verify",
                                            {QKeySequence("F5")},
                                            [=] { document->verify(); },
                                            [=] { return document->status().position > 0; },
                                            iconOf(Icon::Verify),
                                            "Runs this model and the original on the same inputs."});
  shell.toolBar().addActions({all, verify});
  shell.toolBar().widgetForAction(all)->setProperty("primary", true);
}

}  // namespace

QWidget& addRules(Shell& shell, Requests& requests) {
  Selection* selection = &shell.selection();
  auto* why = new WhyPanel(shell.document(), *selection, requests);
  shell.addPanel(why, "Why", Side::Right);
  QObject::connect(selection, &Selection::sitePicked, why, [why] { Shell::offer(why); });
  QObject::connect(selection, &Selection::whyNotWanted, why, [why] { Shell::raise(why); });
  QObject::connect(selection, &Selection::overviewWanted, why, [why, selection] {
    selection->pickRule({});
    Shell::raise(why);
  });
  QObject::connect(&shell, &Shell::themeChanged, why, &WhyPanel::refresh);
  shell.addPanel(new RulePanel(shell.document(), *selection), "Rules", Side::Left);

  addEditing(shell);
  addApplying(shell);
  shell.addSeparator(Menu::Rules);
  shell.add(Menu::Rules, {"&Search again",
                          {},
                          [&shell] { shell.document().changeRules([](RuleChoice&) {}); },
                          {},
                          {},
                          "Reads the rule files again, and looks for their sites."});
  shell.add(Menu::Rules, {"&Choose rules…",
                          {},
                          [&shell] { chooseRules(shell.window(), shell.document()); },
                          [&shell] { return shell.document().snapshot() != nullptr; },
                          {},
                          "Lists the built-in sets, and the rules that they leave out."});
  shell.add(Menu::Rules, {"Only the &default rules", {}, [&shell] {
                            shell.document().changeRules([](RuleChoice& choice) { choice = {}; });
                          }});
  return *why;
}

}  // namespace graft::ui
