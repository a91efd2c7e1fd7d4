#include "ui/operators/operators_feature.h"

#include <QFileDialog>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/session/session.h"
#include "core/worker/operator_libraries.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

void remark(Document* document, const std::string& text) {
  document->onWindowThread([=] { Q_EMIT document->remarked(sentence(text)); });
}

void addFunctions(Document* document) {
  document->command("Adding functions", [document](Session& session, auto&) {
    if (session.project().addFunctions()) return;
    const std::vector<std::string>& warnings = session.project().history().warnings();
    remark(document, warnings.empty() ? "the model has no declared operator that lacks a function" : warnings[0]);
  });
}

void useLibraries(Shell& shell, const std::vector<Path>& files) {
  Document* document = &shell.document();
  document->command("Loading operators", [&shell, document, files](Session& session, auto& stop) {
    session.project().useOperatorLibraries(files, stop);
    const auto names =
        mapped(operatorLibraries(), [](const std::string& file) { return Path(file).filename().string(); });
    remark(document, "the checks use " + (names.empty() ? "no library of operators" : joinWords(names, "and")));
    document->onWindowThread([&shell] { shell.refresh(); });
  });
}

void chooseLibrary(Shell& shell) {
  const Path file =
      pathOf(QFileDialog::getOpenFileName(&shell.window(), "Operators for ONNX Runtime: the file's code will be run",
                                          {}, "Shared libraries (*.so *.so.*);;All files (*)"));
  if (file.empty()) return;
  auto files = mapped(operatorLibraries(), [](const std::string& file) { return Path(file); });
  files.push_back(file);
  useLibraries(shell, files);
}

}  // namespace

void addOperators(Shell& shell) {
  Document* document = &shell.document();
  shell.addSeparator(Menu::Rules);
  shell.add(Menu::Rules, {"Add my operators as f&unctions",
                          {},
                          [document] { addFunctions(document); },
                          [document] { return document->isWhole(); },
                          {},
                          "Puts the bodies of declared operators into the model, so that any runtime can run it."});
  shell.add(Menu::Rules, {"Check with a &library of operators…",
                          {},
                          [&shell] { chooseLibrary(shell); },
                          {},
                          {},
                          "Gives the checks custom operators for ONNX Runtime, until Graft ends."});
  shell.add(Menu::Rules, {"Check without libraries",
                          {},
                          [&shell] { useLibraries(shell, {}); },
                          [] { return !operatorLibraries().empty(); }});
}

}  // namespace graft::ui
