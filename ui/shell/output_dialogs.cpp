#include "ui/shell/output_dialogs.h"

#include <QFileDialog>

#include "ui/style/controls.h"

namespace graft::ui {

Path chooseOutput(Shell& shell, const QString& title, const std::string& ending, const QStringList& filters) {
  const Path& model = shell.document().status().path;
  const Path proposal = model.parent_path() / ((model.empty() ? "sample" : model.stem().string()) + ending);
  QFileDialog dialog(&shell.window(), title, dialogPathOf(proposal));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setNameFilters(filters);
  const auto useSuffixOf = [&](const QString& filter) { dialog.setDefaultSuffix(filter.section('.', -1).chopped(1)); };
  useSuffixOf(filters[0]);
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, useSuffixOf);
  return dialog.exec() == QDialog::Accepted ? pathOf(dialog.selectedFiles().value(0)) : Path();
}

void remarkWritten(Document& document, const Path& path) {
  document.onWindowThread([&document, path] { Q_EMIT document.remarked("Wrote " + qt(path.string())); });
}

Path chooseReportFile(Shell& shell, const std::string& ending) {
  return chooseOutput(shell, "Write a report", ending, {"Web page (*.html)", "Markdown (*.md)", "JSON (*.json)"});
}

}  // namespace graft::ui
