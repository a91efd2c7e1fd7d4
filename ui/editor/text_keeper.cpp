#include "ui/editor/text_keeper.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "ui/shell/problems_panel.h"

namespace graft::ui {
namespace {

constexpr int formatVersion = 1;

/// Empty for a journal that cannot be read, or is a later Graft's.
QJsonArray filesIn(const Path& journal) {
  QFile file(journal);
  const QJsonDocument json = file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()) : QJsonDocument();
  return json["format_version"].toInt() == formatVersion ? json["files"].toArray() : QJsonArray();
}

}  // namespace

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
  QJsonArray files;
  for (const RuleTab* tab : editor_.allTabs()) {
    if (!tab->isModified()) continue;
    files.append(QJsonObject{{"path", storedFormOf(tab->name())},
                             {"untitled", tab->isUntitled()},
                             {"text", QString::fromStdString(tab->edit().text())}});
  }
  const QByteArray text =
      files.isEmpty() ? QByteArray() : QJsonDocument({{"format_version", formatVersion}, {"files", files}}).toJson();
  if (text == kept_) return;
  std::vector<ProblemsPanel::Problem> problems;
  try {
    text.isEmpty() ? journal_.clear() : journal_.writeText(text.toStdString());
    kept_ = text;
  } catch (const Error& error) {
    problems.emplace_back("Unsaved rules would not survive a crash: " + qt(error.what()));
  }
  shell_.problems().report("unsaved rules", std::move(problems));
}

void TextKeeper::offerRecovery() {
  for (const Path& journal : Journal::abandoned(folder_)) {
    const QJsonArray files = filesIn(journal);
    QStringList names;
    for (const auto& file : files) names << file[u"path"].toString().section('/', -1);
    if (names.isEmpty()) continue;
    const auto recover = [this, files, journal] {
      for (const auto& file : files)
        editor_.openWithText(pathFromStored(file[u"path"].toString()), file[u"untitled"].toBool(),
                             file[u"text"].toString().toStdString());
      keep();
      if (!kept_.isEmpty()) Journal::discard(journal);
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
