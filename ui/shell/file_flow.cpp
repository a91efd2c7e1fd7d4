#include "ui/shell/file_flow.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>

#include "core/base/algorithm.h"
#include "ui/style/widgets.h"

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
  connect(&document_, &Document::saved, this, [this](const QString& path) {
    savedTo_ = path;
    savedOpening_ = document_.status().opening;
    if (const auto then = std::exchange(afterSaving_, nullptr)) then();
  });
  connect(&document_, &Document::failed, this, [this] { afterSaving_ = nullptr; });
  connect(&document_, &Document::snapshotChanged, this, &FileFlow::watchRuleFiles);
  // Editors write a file in several steps.
  settling_.setSingleShot(true);
  settling_.setInterval(200);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
  connect(&settling_, &QTimer::timeout, this, [this] {
    watchRuleFiles();
    document_.changeRules([](RuleChoice&) {});
  });
}

void FileFlow::watchRuleFiles() {
  if (!watcher_.files().isEmpty()) watcher_.removePaths(watcher_.files());
  for (const Path& file : document_.snapshot()->library->files()) watcher_.addPath(QFile::decodeName(file.c_str()));
}

QString FileFlow::folder() const { return QFile::decodeName(document_.status().path.parent_path().c_str()); }

void FileFlow::openModel(const Path& path) {
  const auto go = [this, path] { document_.open(path); };
  if (mayLeave(go)) go();
}

void FileFlow::chooseModel() {
  const QString path = QFileDialog::getOpenFileName(
      &window_, "Open a model", folder(), "Models, rules and recipes (*.onnx *.onnxtxt *.graft *.json);;All files (*)");
  if (!path.isEmpty()) shell_.open(path);
}

void FileFlow::chooseRules() {
  for (const QString& path : QFileDialog::getOpenFileNames(&window_, "Add rules", folder(), "Rule files (*.graft)"))
    shell_.open(path);
}

void FileFlow::chooseInputData() {
  const std::vector<std::string> inputs = document_.status().inputs;
  const auto names = mapped(inputs, qt);
  if (names.empty()) return;
  bool chosen = true;
  const QString name = names.size() == 1 ? names[0]
                                         : QInputDialog::getItem(&window_, "Graft", "Use data for the input",
                                                                 {names.begin(), names.end()}, 0, false, &chosen);
  const QString path =
      chosen ? QFileDialog::getOpenFileName(&window_, "Data for " + name, folder(), "NumPy arrays (*.npy)") : QString();
  if (!path.isEmpty()) document_.useInput(inputs[std::ranges::find(names, name) - names.begin()], pathOf(path));
}

void FileFlow::save(bool askForName) {
  afterSaving_ = nullptr;
  startSaving(askForName);
}

bool FileFlow::startSaving(bool askForName) {
  const Status status = document_.status();
  const Verification* check = status.verification();
  if (check && check->result == Verification::Result::Different &&
      ask(window_, sentence(check->summary()) + ".\n\nSave this model all the same?",
          QMessageBox::Save | QMessageBox::Cancel, QMessageBox::Cancel) != QMessageBox::Save) {
    return false;
  }
  QString path = savedOpening_ == status.opening ? savedTo_ : QString();
  if (askForName || path.isEmpty()) {
    const Path original = status.path.empty() ? "sample" : status.path;
    const Path proposal = original.parent_path() / (original.stem().string() + ".graft.onnx");
    QFileDialog dialog(&window_, "Save the model", path.isEmpty() ? QFile::decodeName(proposal.c_str()) : path,
                       "ONNX models (*.onnx *.onnxtxt)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("onnx");
    if (dialog.exec() != QDialog::Accepted) return false;
    path = dialog.selectedFiles().value(0);
  }
  document_.save(pathOf(path));
  return true;
}

bool FileFlow::mayLeave(std::function<void()> then) {
  if (!document_.status().unsaved) return true;
  const int answer = ask(window_, "The model has rewrites that are not saved.",
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  if (answer == QMessageBox::Save && startSaving(false)) afterSaving_ = std::move(then);
  return answer == QMessageBox::Discard;
}

}  // namespace graft::ui
