
#include "ui/files/files_feature.h"

#include "ui/files/file_flow.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

void listRecentFiles(Shell& shell, QMenu& menu) {
  menu.clear();
  const std::vector<Path> files = shell.settings().recentFiles();
  for (const Path& path : files) {
    menu.addAction(qt(path.filename().string() + "  —  " + path.parent_path().string()).replace('&', "&&"), &shell,
                   [&shell, path] { shell.open(path); })
        ->setEnabled(stampOf(path).has_value());
  }
  if (files.empty()) {
    menu.addAction("No recent files")->setEnabled(false);
    return;
  }
  menu.addSeparator();
  menu.addAction("&Forget these", &shell, [&shell] { shell.settings().clearRecentFiles(); });
}

}  // namespace

void addFiles(Shell& shell) {
  Document* document = &shell.document();
  auto* files = new FileFlow(shell);
  const auto hasModel = [document] { return document->snapshot() != nullptr; };
  shell.setOpener(FileKind::Model, [files](const Path& path) { files->openModel(path); });
  shell.setLeaveGuard([files](std::function<void()> then) { return files->mayLeave(std::move(then)); });
  shell.addCloseGuard([&shell] { return shell.mayLeave([&shell] { shell.window().close(); }); });
  QObject::connect(document, &Document::snapshotChanged, &shell, [&shell, document] {
    const Path& path = document->status().path;
    if (document->snapshot()->isPending && !path.empty()) shell.settings().addRecentFile(path);
  });

  QAction* open = shell.add(
      Menu::File, {"&Open…", {QKeySequence::Open}, [files] { files->chooseModel(); }, {}, iconOf(Icon::Open)});
  QMenu* recent = shell.menu(Menu::File).addMenu("Open &recent");
  recent->setObjectName("recent");
  QObject::connect(recent, &QMenu::aboutToShow, &shell, [&shell, recent] { listRecentFiles(shell, *recent); });
  shell.add(Menu::File, {"Open the sa&mple", {}, [files] { files->openModel({}); }});
  shell.add(Menu::File, {"Add a rule &file…", {QKeySequence("Ctrl+Shift+O")}, [files] { files->chooseRules(); }});
  shell.add(Menu::File, {"Verify with my &data…", {}, [files] { files->chooseInputData(); }, hasModel});
  shell.addSeparator(Menu::File);
  QAction* save = shell.add(
      Menu::File, {"&Save", {QKeySequence::Save}, [files] { files->save(false); }, hasModel, iconOf(Icon::Save)});
  shell.add(Menu::File, {"Save &as…", {QKeySequence("Ctrl+Shift+S")}, [files] { files->save(true); }, hasModel});
  shell.toolBar().addActions({open, save});
}

}  // namespace graft::ui
