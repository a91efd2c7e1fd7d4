#include "ui/editor/text_keeper.h"

#include "core/session/unsaved_rules.h"
#include "ui/shell/problems_panel.h"

namespace graft::ui {

TextKeeper::TextKeeper(Shell& shell, EditorPanel& editor)
    : QObject(&editor),
      shell_(shell),
      editor_(editor),
      folder_(shell.settings().folder() / "unsaved-rules"),
      journal_(folder_) {
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, this, &TextKeeper::keep);
  connect(&shell, &Shell::sessionEnding, this, &TextKeeper::keep);
  timer->start(std::chrono::seconds(2));
  connect(&shell.document(), &Document::snapshotChanged, this, &TextKeeper::offerRecovery,
          static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
}

void TextKeeper::keep() {
  std::vector<UnsavedRules> files;
  for (const RuleTab* tab : editor_.allTabs()) {
    if (tab->isModified())
      files.emplace_back(storedFormOf(tab->name()).toStdString(), tab->isUntitled(), tab->edit().text());
  }
  const std::string text = files.empty() ? "" : unsavedRulesText(files);
  if (text == kept_) return;
  std::vector<ProblemsPanel::Problem> problems;
  try {
    text.empty() ? journal_.clear() : journal_.writeText(text);
    kept_ = text;
  } catch (const Error& error) {
    problems.emplace_back("Unsaved rules would not survive a crash: " + qt(error.what()));
  }
  shell_.problems().report("unsaved rules", std::move(problems));
}

void TextKeeper::offerRecovery() {
  for (const Path& journal : Journal::abandoned(folder_)) {
    const std::vector<UnsavedRules> files = loadUnsavedRules(journal);
    QStringList names;
    for (const UnsavedRules& file : files) names << qt(file.path).section('/', -1);
    if (names.isEmpty()) continue;
    const auto recover = [this, files, journal] {
      for (const UnsavedRules& file : files)
        editor_.openWithText(pathFromStored(QString::fromStdString(file.path)), file.isUntitled, file.text);
      keep();
      if (!kept_.empty()) Journal::discard(journal);
    };
    askToRecover(shell_.window(), *this, "Graft ended before your changes to " + names.join(", ") + " were saved.",
                 recover, [this, journal] {
                   Journal::discard(journal);
                   offerRecovery();
                 });
    return;
  }
}

}  // namespace graft::ui
