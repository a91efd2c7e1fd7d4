#include "ui/history/history_feature.h"

#include "core/base/text.h"
#include "core/session/session.h"
#include "ui/history/history_panel.h"
#include "ui/history/record_flow.h"
#include "ui/history/reload_banner.h"
#include "ui/history/step_panel.h"

namespace graft::ui {
namespace {

constexpr const char* listIcon = "M6 4h7.5M6 8h7.5M6 12h7.5M2.5 4h1M2.5 8h1M2.5 12h1";
constexpr const char* compareIcon = "M2 3h4.5v10H2zM9.5 3H14v10H9.5z";
constexpr const char* dropIcon = "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.6 9h5.8l.6-9";

/// Drops steps, and offers to take that back for as long as it is possible.
class Dropper : public QObject {
 public:
  using Drop = std::function<ReplayOutcome(Project&, const std::stop_token&)>;

  Dropper(Shell& shell, HistoryPanel& panel) : QObject(&shell), shell_(shell), panel_(panel) {
    connect(&shell.document(), &Document::snapshotChanged, this, &Dropper::checkOffer);
  }

  void drop(const QString& what, const Drop& work) {
    Document* document = &shell_.document();
    document->command("Replaying the later steps", [=, self = QPointer(this)](Session& session, auto& stop) {
      document->onWindowThread([=, outcome = work(session.project(), stop)] {
        if (self) self->offer(what, outcome);
      });
    });
  }

 private:
  void offer(const QString& what, const ReplayOutcome& outcome) {
    offering_ = true;
    const QString gone = outcome.gone.empty()
                             ? ""
                             : " " + qt(counted(outcome.gone.size(), "later site is", "later sites are")) +
                                   " gone with it: see Problems.";
    showReplayWarnings(shell_, outcome.warnings);
    Shell::raise(&panel_);
    panel_.showNotice("Dropped " + what + "." + gone, "Bring it back", [this] {
      showReplayWarnings(shell_, {});
      shell_.document().command("Restoring the steps",
                                [](Session& session, auto&) { session.project().restoreDropped(); });
    });
  }

  void checkOffer() {
    if (!offering_) return;
    const auto canRestore = [](Session& session, auto&) { return session.project().history().canRestore(); };
    shell_.document().query(this, Document::Kind::Details, "Reading the history", canRestore, [this](bool possible) {
      offering_ = possible;
      if (!possible) panel_.showNotice({});
    });
  }

  Shell& shell_;
  HistoryPanel& panel_;
  bool offering_ = false;
};

void addSteps(Shell& shell, HistoryPanel* history, const std::function<void(size_t, size_t)>& compare) {
  Document* document = &shell.document();
  const Status* status = &document->status();
  const auto hasStep = [status] { return status->position > 0; };
  auto* step = new StepPanel(*document, shell.selection());
  shell.addPanel(step, "Step", Side::Right);
  auto* dropper = new Dropper(shell, *history);

  const auto showRewrites = [&shell, document, step](size_t position) {
    if (position != document->status().position) document->goTo(position);
    shell.showInCentre(nullptr);
    Shell::raise(step);
  };
  const auto drop = [status, dropper](size_t position) {
    if (position == 0 || position > status->steps.size()) return;
    dropper->drop(QString("step %1, %2").arg(position).arg(qt(status->steps[position - 1].title)),
                  [position](Project& project, auto& stop) { return project.dropStep(position - 1, stop); });
  };
  QObject::connect(history, &HistoryPanel::rewritesWanted, &shell, showRewrites);
  QObject::connect(history, &HistoryPanel::comparisonWanted, &shell, compare);
  QObject::connect(history, &HistoryPanel::dropWanted, &shell, drop);
  QObject::connect(step, &StepPanel::dropWanted, &shell, [dropper](size_t index, size_t rewrite) {
    dropper->drop(QString("rewrite %1 of step %2").arg(rewrite + 1).arg(index + 1),
                  [=](Project& project, auto& stop) { return project.dropRewrite(index, rewrite, stop); });
  });

  shell.addSeparator(Menu::Edit);
  history->addCommand(
      shell.add(Menu::Edit,
                {"Show this step's re&writes", {}, [=] { showRewrites(status->position); }, hasStep, iconOf(listIcon)}),
      "Rewrites");
  history->addCommand(
      shell.add(Menu::Edit, {"Compare with the &original",
                             {QKeySequence("Ctrl+Shift+D")},
                             [=] { compare(0, status->position); },
                             hasStep,
                             iconOf(compareIcon),
                             "Shows the two side by side. Any other steps or files can be chosen there."}),
      "Compare");
  shell.add(Menu::Edit,
            {"Compare with the step &before", {}, [=] { compare(status->position - 1, status->position); }, hasStep});
  history->addCommand(shell.add(Menu::Edit, {"&Drop this step",
                                             {},
                                             [=] { drop(status->position); },
                                             hasStep,
                                             iconOf(dropIcon),
                                             "Takes it out of the history, and makes the later steps again."}),
                      "Drop");
}

void addReloading(Shell& shell, RecordFlow* records) {
  const Status* status = &shell.document().status();
  shell.addSeparator(Menu::File);
  QAction* alone = shell.add(
      Menu::File,
      {"R&eload", {}, [&shell, status] { shell.open(status->path); }, [status] { return !status->path.empty(); }});
  QAction* withSteps =
      shell.add(Menu::File, {"Reload a&nd repeat my steps",
                             {},
                             [records] { records->reloadWithSteps(); },
                             [status] { return !status->path.empty() && !status->steps.empty(); },
                             {},
                             "Reads the model's file again, as after a new export, and makes the steps on it."});
  shell.addBanner(new ReloadBanner(shell.document(), withSteps, alone));
}

void addRecords(Shell& shell, const std::function<void()>& compareWithFile) {
  Document* document = &shell.document();
  auto* records = new RecordFlow(shell);
  const auto hasModel = [document] { return document->snapshot() != nullptr; };
  shell.setOpener(FileKind::Recipe, [records](const Path& path) { records->openRecipe(path); });
  addReloading(shell, records);

  shell.addSeparator(Menu::File);
  shell.add(Menu::File, {"Save the steps as a reci&pe…",
                         {},
                         [records] { records->saveRecipe(); },
                         [document] { return !document->status().steps.empty(); },
                         {},
                         "For `graft replay`, and for opening again."});
  shell.add(Menu::File, {"Rep&lay a recipe on this model…", {}, [records] { records->chooseRecipe(); }, hasModel});
  shell.add(Menu::File, {"Recover &unsaved work…", {}, [records, document] {
                           if (!records->offerRecovery())
                             Q_EMIT document->remarked("There is no unsaved work to recover.");
                         }});
  shell.addSeparator(Menu::File);
  shell.add(Menu::File, {"&Compare with a file…", {}, compareWithFile, hasModel});
  QAction* report = shell.add(Menu::File, {"Write a repor&t…",
                                           {},
                                           [records] { records->writeReport(); },
                                           hasModel,
                                           iconOf(Icon::Report),
                                           "What was rewritten and how it was checked, as HTML, Markdown or JSON."});
  report->setIconText("Report");
  shell.toolBar().addAction(report);
}

}  // namespace

void addHistory(Shell& shell, const Comparing& comparing) {
  auto* history = new HistoryPanel(shell.document());
  shell.addPanel(history, "History", Side::Bottom);
  shell.docks().setHeight(history, 0);
  QObject::connect(history, &HistoryPanel::heightWanted, &shell,
                   [&shell, history](int height) { shell.docks().setHeight(history, height); });
  addSteps(shell, history, comparing.steps);
  addRecords(shell, comparing.withFile);
}

}  // namespace graft::ui
