#include "ui/running/running_feature.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/session/session.h"
#include "ui/running/inputs_dialog.h"
#include "ui/running/time_panel.h"
#include "ui/running/values_panel.h"
#include "ui/shell/tall_panel.h"

namespace graft::ui {
namespace {

constexpr const char* clockIcon = "M8 3.5a5.25 5.25 0 1 0 0 10.5a5.25 5.25 0 1 0 0-10.5M8 6v3l2 1.2M6.5 1.5h3";

void applyWhatPays(Document& document) {
  document.command("Tuning", [&document](Session& session, const std::stop_token& stop) {
    const Tuning tuning = session.project().tune(stop);
    session.project().apply(tuning.kept, stop);
    const std::string outcome = tuning.leftOut.empty()
                                    ? "no rule makes this model slower"
                                    : "left out " + joinWords(mapped(tuning.leftOut, &SlowRule::name), "and");
    document.onWindowThread([&document, outcome] { Q_EMIT document.remarked(sentence(outcome) + "."); });
  });
  document.timeSteps();
}

}  // namespace

void addRunning(Shell& shell, Requests& requests) {
  Document* document = &shell.document();
  Selection* selection = &shell.selection();
  auto* values = new ValuesPanel(shell);
  auto* time = new TimePanel(shell);
  shell.addPanel(values, "Values", Side::Right);
  shell.addPanel(time, "Time", Side::Right);
  QObject::connect(selection, &Selection::valuePicked, values, &ValuesPanel::showValue);
  QObject::connect(&requests, &Requests::valuesWanted, values, &ValuesPanel::showSite);
  followFront(*values, [values] { values->followFront(); });
  QObject::connect(Docks::dockOf(time)->toggleViewAction(), &QAction::toggled, time, &TimePanel::setOpen);

  const auto isWhole = [=] { return document->isWhole(); };
  shell.add(Menu::Run, {"&Run the model",
                        {QKeySequence("Shift+F7")},
                        [=] { values->showOutputs(); },
                        isWhole,
                        {},
                        "Shows its outputs, and the first node that makes a NaN or an infinity."});
  shell.addToGraphMenu(shell.add(Menu::Run, {"Show this node's &values",
                                             {},
                                             [=] { values->showNode(selection->node()); },
                                             [=] { return isWhole() && selection->node(); }}));
  shell.addSeparator(Menu::Run);
  QAction* profile = shell.add(Menu::Run, {"&Profile",
                                           {QKeySequence("F7")},
                                           [=] { time->profile(); },
                                           isWhole,
                                           iconOf(clockIcon),
                                           "Shows where the time goes, and from then on what each step gains."});
  shell.toolBar().insertAction(shell.toolBar().actions().value(6), profile);
  shell.add(Menu::Run, {"&Time the steps",
                        {},
                        [=] { document->timeSteps(); },
                        [=] { return document->status().position > 0; },
                        {},
                        "Puts the time and the size before and after on each card of the History."});
  shell.add(Menu::Run, {"&Apply the rules that pay",
                        {},
                        [=] { applyWhatPays(*document); },
                        isWhole,
                        {},
                        "Apply all, without the rules that make this model slower on this machine."});
  shell.addSeparator(Menu::Run);
  shell.add(Menu::Run, {"&Sizes and data…",
                        {},
                        [&shell] { askForInputs(shell); },
                        isWhole,
                        {},
                        "What checks, runs and profiles feed to the model."});
}

}  // namespace graft::ui
