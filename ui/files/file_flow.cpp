#include "ui/files/file_flow.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>
#include <QProgressBar>

#include "core/base/algorithm.h"
#include "core/session/session.h"
#include "ui/shell/problems_panel.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

int ask(QWidget& window, const QString& text, QMessageBox::StandardButtons buttons,
        QMessageBox::StandardButton preferred) {
  QMessageBox box(QMessageBox::Warning, "Graft", text, buttons, &window);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(preferred);
  return box.exec();
}

}  // namespace

FileFlow::FileFlow(Shell& shell)
    : QObject(&shell), shell_(shell), document_(shell.document()), window_(shell.window()) {
  connect(&document_, &Document::saved, this, [this](const Path& path) {
    savedTo_ = path;
    savedOpening_ = document_.status().opening;
    if (const auto then = std::exchange(afterSaving_, nullptr)) then();
  });
  connect(&document_, &Document::failed, this, [this] { afterSaving_ = nullptr; });
  connect(&document_, &Document::snapshotChanged, this, &FileFlow::watchRuleFiles);
  connect(&document_, &Document::saveWaits, this, &FileFlow::showWaiting);
  // Later, since the question must not hold up what else the engine has to say.
  connect(&document_, &Document::objected, this, &FileFlow::askDespite, Qt::QueuedConnection);
}

void FileFlow::watchRuleFiles() {
  const Snapshot& snapshot = *document_.snapshot();
  if (snapshot.isPending) return;
  if (snapshot.library != outdated_.lock()) shell_.problems().report("rule changes", {});
  std::vector<Path> files = snapshot.library->files();
  append(files, snapshot.goneFiles);
  watcher_.watch(files);
  shell_.problems().report("rule files", ProblemsPanel::warnings(mapped(snapshot.goneFiles, [](const Path& file) {
                             return file.string() + " is gone; its rules stay as they were last read, until it is back";
                           })));
}

void FileFlow::followRuleFiles() {
  // A file that is being edited is often broken, and that is not worth a dialog.
  document_.command("Reading rules", [flow = QPointer(this), document = &document_](Session& session, auto&) {
    try {
      session.choose(session.choice());
    } catch (const Error& error) {
      document->onWindowThread([flow, library = session.library(), text = sentence(error.what())] {
        if (!flow) return;
        flow->outdated_ = library;
        flow->shell_.problems().report("rule changes", {{text, true}});
        Q_EMIT flow->document_.remarked("A rule file has an error, so the rules stay as they were. See Problems.");
      });
    }
  });
}

QString FileFlow::folder() const { return dialogPathOf(document_.status().path.parent_path()); }

void FileFlow::openModel(const Path& path) {
  const Status& status = document_.status();
  const bool isInUse = !status.path.empty() || !status.steps.empty();
  const bool isSame =
      path.empty() || status.path.empty() ? path == status.path : resolved(path) == resolved(status.path);
  if (isInUse && !isSame) {
    Q_EMIT shell_.windowWanted(path);
    return;
  }
  const auto go = [this, path] { document_.open(path); };
  if (mayLeave(go)) go();
}

void FileFlow::chooseModel() {
  const QString path =
      QFileDialog::getOpenFileName(&window_, "Open a model", folder(),
                                   QString("Models, rules and recipes (%1 *.graft);;All files (*)").arg(modelPatterns));
  if (!path.isEmpty()) shell_.open(pathOf(path));
}

void FileFlow::chooseRules() {
  for (const QString& path :
       QFileDialog::getOpenFileNames(&window_, "Add rules", folder(), "Rule files (*.graft *.py)"))
    shell_.open(pathOf(path));
}

void FileFlow::chooseInputData() {
  const std::vector<std::string> inputs = document_.status().inputs;
  if (inputs.empty()) return;
  const Path file =
      pathOf(QFileDialog::getOpenFileName(&window_, "Data for the checks", folder(), "Arrays (*.npy *.npz *.pb)"));
  if (file.empty()) return;
  DataOption data{.file = file};
  if (inputs.size() > 1 && extensionOf(file) != ".npz") {
    const auto names = mapped(inputs, qt);
    bool chosen = false;
    const QString name = QInputDialog::getItem(&window_, "Graft", "Use it for the input", {names.begin(), names.end()},
                                               0, false, &chosen);
    if (!chosen) return;
    data.input = inputs[std::ranges::find(names, name) - names.begin()];
  }
  document_.useData(data);
}

void FileFlow::save(bool askForName) {
  afterSaving_ = nullptr;
  startSaving(askForName);
}

bool FileFlow::startSaving(bool askForName) {
  const Status status = document_.status();
  if (!status.faults.empty()) {
    showError(window_, "A broken model cannot be saved: " + qt(status.faults[0].message) + ".");
    return false;
  }
  savingTo_ = savedOpening_ == status.opening ? savedTo_ : Path();
  if (askForName || savingTo_.empty()) {
    const Path original = status.path.empty() ? "sample" : status.path;
    const Path proposal = original.parent_path() / (original.stem().string() + ".graft.onnx");
    QFileDialog dialog(&window_, "Save the model", dialogPathOf(savingTo_.empty() ? proposal : savingTo_),
                       "ONNX models (*.onnx *.onnxtxt)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("onnx");
    if (dialog.exec() != QDialog::Accepted) return false;
    savingTo_ = pathOf(dialog.selectedFiles().value(0));
  }
  document_.save(savingTo_);
  return true;
}

void FileFlow::showWaiting(bool waits) {
  if (waiting_) std::exchange(waiting_, nullptr)->deleteLater();
  if (!waits) return;
  auto* dialog = new QDialog(&window_);
  waiting_ = dialog;
  dialog->setObjectName("saveWaits");
  dialog->setWindowTitle("Graft");
  auto* column = new QVBoxLayout(dialog);
  column->setSpacing(12);
  column->addWidget(paragraph("Checking the model against the original, before it is saved…"));
  auto* bar = new QProgressBar;
  bar->setMaximum(0);
  bar->setFixedHeight(4);
  bar->setMinimumWidth(380);
  bar->setTextVisible(false);
  column->addWidget(bar);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton("Save without checking", QDialogButtonBox::AcceptRole)->setAutoDefault(false);
  // The Enter that confirmed the file's name must not skip the check as well.
  buttons->button(QDialogButtonBox::Cancel)->setDefault(true);
  column->addWidget(buttons);
  connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  connect(dialog, &QDialog::finished, this, [this](int answer) {
    document_.cancel();
    if (answer == QDialog::Accepted) {
      document_.save(savingTo_, Document::Saving::Unchecked);
    } else {
      afterSaving_ = nullptr;
    }
  });
  // A quick check would only make it flicker.
  QTimer::singleShot(std::chrono::milliseconds(300), dialog, &QDialog::open);
}

void FileFlow::askDespite(const Verification& verdict) {
  if (ask(window_, sentence(verdict.summary()) + ".\n\nSave this model all the same?",
          QMessageBox::Save | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Save) {
    document_.save(savingTo_, Document::Saving::Unchecked);
  } else {
    afterSaving_ = nullptr;
  }
}

bool FileFlow::mayLeave(std::function<void()> then) {
  if (!document_.status().unsaved) return true;
  const int answer = ask(window_, "The model has rewrites that are not saved.",
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  if (answer == QMessageBox::Save && startSaving(false)) afterSaving_ = std::move(then);
  return answer == QMessageBox::Discard;
}

}  // namespace graft::ui
