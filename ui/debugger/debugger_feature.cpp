// The debugger's commands.
#include "ui/debugger/debugger_feature.h"

#include "ui/debugger/apply_stepper.h"
#include "ui/debugger/debugger_panel.h"
#include "ui/shell/tall_panel.h"

namespace graft::ui {
namespace {

/// The picked site, unless a node outside it has been picked.
std::optional<Tracing::Target> targetOf(const Selection& selection, bool prefersSite) {
  const auto* findings = selection.findings();
  const std::string rule = findings && !findings->rule->isPass ? findings->rule->name : "";
  const Site* site = selection.site();
  const bool isInSite =
      site && (prefersSite || !selection.node() || std::ranges::count(site->nodes, selection.node()) > 0);
  if (isInSite && !rule.empty()) return Tracing::Target{rule, site->root, *site};
  return selection.node() ? std::optional(Tracing::Target{rule, selection.node()}) : std::nullopt;
}

void addStepping(Shell& shell, DebuggerPanel& panel) {
  Tracing* tracing = &panel.tracing();
  const auto canGo = [=](bool forwards) {
    return [=] {
      return tracing->hasSteps() && tracing->position() != (forwards ? tracing->attempt().steps.size() - 1 : 0);
    };
  };
  const auto stride = [&](const char* text, const char* keys, Stride kind, bool forwards, const QIcon& icon,
                          const char* help) {
    return shell.add(Menu::Debug,
                     {text, {QKeySequence(keys)}, [=] { tracing->move(kind, forwards); }, canGo(forwards), icon, help});
  };
  QAction* into = stride("Step &into", "F11", Stride::Into, true, iconOf(Icon::Forward), "The very next step.");
  QAction* over =
      stride("Step &over", "F10", Stride::Over, true, iconOf("M2 10a6 5.5 0 0 1 11.5-1.5M14 4.5l-.5 4l-4-.5M8 12v.8"),
             "Past the operands of a call, or the parts of a statement.");
  QAction* out = stride("Step o&ut", "Shift+F11", Stride::Out, true, iconOf("M4 13V5.5h9M10 2.5l3 3l-3 3"),
                        "Past the rest of this call or statement.");
  QAction* back = stride("Step &back", "Ctrl+F11", Stride::Into, false, iconOf(Icon::Back), "The step before.");
  QAction* backOver = stride("Step back over", "Ctrl+F10", Stride::Over, false,
                             iconOf("M14 10a6 5.5 0 0 0-11.5-1.5M2 4.5l.5 4l4-.5M8 12v.8"),
                             "Back past the operands of a call, or the parts of a statement.");
  QAction* backOut =
      stride("Step back out", "Ctrl+Shift+F11", Stride::Out, false, iconOf("M12 13V5.5H3M6 2.5l-3 3l3 3"),
             "Back to the call or statement that this step is in.");
  QAction* first = shell.add(
      Menu::Debug, {"First step", {}, [=] { tracing->goTo(0); }, canGo(false), iconOf("M3.5 3v10M12 3L7 8l5 5")});
  QAction* last = shell.add(Menu::Debug, {"Last step",
                                          {},
                                          [=] { tracing->goTo(tracing->attempt().steps.size() - 1); },
                                          canGo(true),
                                          iconOf("M12.5 3v10M4 3l5 5l-5 5")});
  QAction* furthest = shell.add(Menu::Debug, {"&Furthest failure",
                                              {QKeySequence("F12")},
                                              [=] { tracing->goTo(*furthestFailure(tracing->attempt().steps)); },
                                              [=] { return furthestFailure(tracing->attempt().steps).has_value(); },
                                              {},
                                              "The failure before which the most had been found to fit."});
  panel.addButtons({first, backOut, backOver, back, into, over, out, last, nullptr, furthest});
}

void addApplying(Shell& shell, DebuggerPanel* panel, BreakpointStore& breakpoints) {
  auto* stepper = new ApplyStepper(shell, panel->tracing(), breakpoints);
  panel->addBar(stepper);
  shell.add(Menu::Debug, {"Step through Apply &all",
                          {QKeySequence("Ctrl+F6")},
                          [&shell, panel, stepper] {
                            raiseTall(shell, *panel);
                            stepper->start();
                          },
                          [&shell] { return shell.document().isWhole(); },
                          {},
                          "Makes the rewrites one by one."});
  const auto add = [&](const char* text, const char* keys, void (ApplyStepper::*run)(bool), bool forwards,
                       const char* icon) {
    return shell.add(Menu::Debug, {text,
                                   {QKeySequence(keys)},
                                   [=] { (stepper->*run)(forwards); },
                                   [=] { return stepper->canMove(forwards); },
                                   iconOf(icon)});
  };
  QAction* next = add("&Next rewrite", "Ctrl+F7", &ApplyStepper::move, true, "M3.5 3l7 5l-7 5zM13 3v10");
  QAction* previous = add("&Previous rewrite", "Ctrl+Shift+F7", &ApplyStepper::move, false, "M12.5 3l-7 5l7 5zM3 3v10");
  QAction* onwards =
      add("&Continue", "Ctrl+F5", &ApplyStepper::resume, true, "M2 3.5l6 4.5l-6 4.5zM8.5 3.5l6 4.5l-6 4.5z");
  QAction* backwards = add("Continue backwards", "Ctrl+Shift+F5", &ApplyStepper::resume, false,
                           "M14 3.5L8 8l6 4.5zM7.5 3.5L1.5 8l6 4.5z");
  stepper->addButtons({backwards, previous, next, onwards});
}

template <class T>
void toggle(std::set<T>& items, const T& item) {
  if (items.erase(item) == 0) items.insert(item);
}

void addBreakpoints(Shell& shell, BreakpointStore* store) {
  Selection* selection = &shell.selection();
  const auto onNodes = [=](Breakpoints& all) {
    for (const NodeId node : selection->nodes()) toggle(all.nodes, node);
  };
  QAction* atNode = shell.add(Menu::Debug, {"Break at this no&de",
                                            {QKeySequence("F9")},
                                            [=] { store->change(onNodes); },
                                            [=] { return !selection->nodes().empty(); },
                                            {},
                                            "Stops before a rewrite that matches or removes it."});
  QAction* atRule = shell.add(
      Menu::Debug,
      {"Break at this &rule",
       {QKeySequence("Shift+F9")},
       [=] { store->change([=](Breakpoints& all) { toggle(all.rules, selection->findings()->rule->name); }); },
       [=] { return selection->findings() != nullptr; },
       {},
       "Stops before each of its rewrites."});
  QAction* atCheck =
      shell.add(Menu::Debug, {"Stop when a c&heck fails", {}, [=] {
                                store->change([](Breakpoints& all) { all.onFailedCheck = !all.onFailedCheck; });
                              }});
  shell.add(Menu::Debug, {"Remove all breakpoints", {}, [=] { store->change([](Breakpoints& all) { all = {}; }); }});
  shell.addToGraphMenu(atNode);

  for (QAction* action : {atNode, atRule, atCheck}) action->setCheckable(true);
  const auto showChecks = [=] {
    atNode->setChecked(store->all().nodes.contains(selection->node()));
    atRule->setChecked(selection->findings() && store->all().rules.contains(selection->findings()->rule->name));
    atCheck->setChecked(store->all().onFailedCheck);
  };
  QObject::connect(store, &BreakpointStore::changed, &shell, showChecks);
  QObject::connect(selection, &Selection::changed, &shell, showChecks);
  QObject::connect(selection, &Selection::nodeChanged, &shell, showChecks);
  QObject::connect(&shell.document(), &Document::statusChanged, &shell,
                   [&shell, store, opening = uint64_t{0}]() mutable {
                     if (std::exchange(opening, shell.document().status().opening) != shell.document().status().opening)
                       store->change([](Breakpoints& all) { all.nodes.clear(); });
                   });
}

}  // namespace

void addDebugger(Shell& shell, Requests& requests, BreakpointStore& breakpoints, const GraphView& graph) {
  auto* panel = new DebuggerPanel(shell, breakpoints, graph);
  Selection* selection = &shell.selection();
  const auto trace = [&shell, panel, selection](bool prefersSite) {
    raiseTall(shell, *panel);
    panel->tracing().start(*targetOf(*selection, prefersSite));
  };
  QAction* here = shell.add(Menu::Debug, {"&Step through here",
                                          {QKeySequence("F6")},
                                          [=] { trace(false); },
                                          [=] { return targetOf(*selection, false).has_value(); },
                                          {},
                                          "Traces the picked rule, or else the closest, at the picked site or node."});
  shell.addToGraphMenu(here);
  QObject::connect(&requests, &Requests::traceWanted, panel, [=] { trace(true); });
  addStepping(shell, *panel);
  const Tracing* tracing = &panel->tracing();
  QAction* values = shell.add(
      Menu::Debug,
      {"&Values at this site",
       {},
       [tracing, &requests] { Q_EMIT requests.valuesWanted(tracing->attempt().rule->name, tracing->attempt().site); },
       [tracing, &shell] { return tracing->hasSteps() && shell.document().isWhole(); },
       {},
       "Runs the model, and shows what each name holds, and the results before and after the rewrite."});
  values->setIconText("Values");
  panel->addButtons({values});
  shell.addSeparator(Menu::Debug);
  addApplying(shell, panel, breakpoints);
  shell.addSeparator(Menu::Debug);
  addBreakpoints(shell, &breakpoints);
}

}  // namespace graft::ui
