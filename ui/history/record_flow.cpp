#include "ui/history/record_flow.h"

#include <QDateTime>
#include <QFileDialog>
#include <QMessageBox>
#include <QTimer>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/python/origin.h"
#include "core/session/session.h"
#include "ui/shell/output_dialogs.h"
#include "ui/shell/problems_panel.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

constexpr const char* recipeFilter = "Recipes (*.json)";

/// Asks whether the Python that a recipe names may run, unless the user has named it too.
bool mayRunPython(QWidget& window, const Recipe& recipe) {
  std::vector<std::string> origins;
  for (const StoredFilePtr& file : recipe.ruleFiles()) {
    if (file->isPython && python::trustedNamesake(file->name).empty()) addOnce(origins, file->name);
  }
  if (origins.empty()) return true;
  QMessageBox box(QMessageBox::Warning, "Graft",
                  qt("These steps use rules in Python, which is code that can do anything that you can:\n\n" +
                     join(mapped(origins, printable), "\n") + "\n\nRun it?"),
                  QMessageBox::Yes | QMessageBox::No, &window);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(QMessageBox::No);
  if (box.exec() != QMessageBox::Yes) return false;
  std::ranges::for_each(origins, python::trustOrigin);
  return true;
}

}  // namespace

void showReplayWarnings(Shell& shell, const std::vector<std::string>& warnings) {
  shell.problems().report("replay", ProblemsPanel::warnings(warnings));
}

RecordFlow::RecordFlow(Shell& shell)
    : QObject(&shell),
      shell_(shell),
      document_(shell.document()),
      journals_(shell.settings().folder() / "unsaved"),
      journal_(std::make_shared<Journal>(journals_)) {
  connect(&document_, &Document::statusChanged, this, &RecordFlow::follow);
  connect(&document_, &Document::snapshotChanged, this, &RecordFlow::updateJournal);
  connect(&shell, &Shell::sessionEnding, this, [this] {
    document_.task("Noting the steps",
                   [own = journal_](Session& session, auto& stop) { session.project().updateJournal(*own, stop); });
  });
  connect(&document_, &Document::saved, this, [this] {
    document_.task("Saving",
                   [own = journal_](Session& session, auto& stop) { session.project().updateJournal(*own, stop); });
  });
}

void RecordFlow::follow() {
  const uint64_t previous = std::exchange(opening_, document_.status().opening);
  if (previous == opening_) return;
  showReplayWarnings(shell_, {});
  if (previous == 0) QTimer::singleShot(0, this, &RecordFlow::offerRecovery);
}

void RecordFlow::updateJournal() {
  const auto update = [own = journal_](Session& session, const std::stop_token& stop) -> std::string {
    try {
      session.project().updateJournal(*own, stop);
    } catch (const Error& error) {
      return fmt::format("Unsaved work would not survive a crash: {}", error.what());
    }
    return {};
  };
  document_.query(this, Document::Kind::Details, "Noting the steps", update, [this](const std::string& problem) {
    std::vector<ProblemsPanel::Problem> problems;
    if (!problem.empty()) problems.emplace_back(qt(problem));
    shell_.problems().report("unsaved work", std::move(problems));
  });
}

void RecordFlow::chooseRecipe() {
  const Path model = document_.status().path;
  const QString path =
      QFileDialog::getOpenFileName(&shell_.window(), "Open a recipe", dialogPathOf(model.parent_path()), recipeFilter);
  if (!path.isEmpty()) openRecipe(pathOf(path), model);
}

void RecordFlow::openRecipe(const Path& path, const std::optional<Path>& model) {
  try {
    const Recipe recipe = loadRecipe(path);
    shell_.settings().addRecentFile(path);
    open(recipe, model.value_or(recipe.origin.path), {});
  } catch (const Error& error) {
    Q_EMIT document_.failed(sentence(error.what()));
  }
}

void RecordFlow::open(const Recipe& recipe, Path model, const Path& journal) {
  if (std::error_code ignored; !model.empty() && !std::filesystem::exists(model, ignored)) {
    model = pathOf(QFileDialog::getOpenFileName(
        &shell_.window(), QString("Where is %1 now?").arg(qt(model.filename().string())),
        dialogPathOf(model.parent_path()), QString("ONNX models (%1)").arg(modelPatterns)));
    if (model.empty()) return;
  }
  if (!mayRunPython(shell_.window(), recipe)) return;
  const auto go = [this, work = replaying([recipe](Session&, auto&) { return recipe; }, model, journal)] {
    document_.command("Replaying the steps", work);
  };
  if (shell_.mayLeave(go)) go();
}

void RecordFlow::reloadWithSteps() {
  const auto steps = [](Session& session, auto& stop) {
    Recipe recipe = session.project().recipe(stop);
    // That the file is another one is no news.
    recipe.origin.hash.clear();
    return recipe;
  };
  document_.command("Replaying the steps", replaying(steps, document_.status().path, {}));
}

Document::Work RecordFlow::replaying(std::function<Recipe(Session&, const std::stop_token&)> recipe, const Path& model,
                                     const Path& journal) {
  return [recipe = std::move(recipe), model, journal, flow = QPointer(this), own = journal_, document = &document_](
             Session& session, const std::stop_token& stop) {
    const ReplayOutcome outcome = session.open(model, recipe(session, stop), stop);
    document->onWindowThread([flow, outcome, opening = session.status().opening] {
      if (!flow) return;
      flow->opening_ = opening;
      showReplayWarnings(flow->shell_, outcome.warnings);
      if (!outcome.warnings.empty()) Shell::raise(&flow->shell_.problems());
    });
    if (journal.empty()) return;
    try {
      session.project().updateJournal(*own, {});
      Journal::discard(journal);
    } catch (const Error&) {
      // The old journal stays, and the next update says why there is no new one.
      return;
    }
  };
}

void RecordFlow::saveRecipe() {
  const Path path = chooseOutput(shell_, "Save the steps as a recipe", ".recipe.json", {recipeFilter});
  if (path.empty()) return;
  document_.task("Saving the recipe", [path, document = &document_](Session& session, auto& stop) {
    graft::saveRecipe(session.project().recipe(stop), {path, FileKind::Recipe, session.project().filesInUse()});
    remarkWritten(*document, path);
  });
}

void RecordFlow::writeReport() {
  const Path path = chooseReportFile(shell_, ".report.html");
  if (path.empty()) return;
  document_.command("Writing the report", [path, document = &document_](Session& session, auto& stop) {
    session.writeReport(path, stop);
    remarkWritten(*document, path);
  });
}

bool RecordFlow::offerRecovery() {
  for (const Path& journal : Journal::abandoned(journals_)) {
    Recipe recipe;
    try {
      recipe = loadRecipe(journal);
    } catch (const Error&) {
      continue;  // It may be a later Graft's, which can still offer it.
    }
    const Path& model = recipe.origin.path;
    const auto steps = static_cast<size_t>(std::ranges::count(recipe.steps, false, &RecipeStep::undone));
    const QString text =
        QString("Graft ended before your work on %1 was saved: %2, as of %3.")
            .arg(model.empty() ? QString("the sample") : qt(model.filename().string()), qt(counted(steps, "step")),
                 QFileInfo(dialogPathOf(journal)).lastModified().toString("yyyy-MM-dd HH:mm"));
    askToRecover(
        shell_.window(), *this, text, [this, recipe, journal] { open(recipe, recipe.origin.path, journal); },
        [this, journal] {
          Journal::discard(journal);
          offerRecovery();
        });
    return true;
  }
  return false;
}

}  // namespace graft::ui
