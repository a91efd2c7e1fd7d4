#pragma once

#include "core/history/journal.h"
#include "ui/editor/editor_panel.h"

namespace graft::ui {

/// Keeps the editor's unsaved text on disk, and offers what a crash left there. docs/history.md gives the format.
class TextKeeper : public QObject {
 public:
  TextKeeper(Shell& shell, EditorPanel& editor);

 private:
  void keep();
  void offerRecovery();

  Shell& shell_;
  EditorPanel& editor_;
  Path folder_;
  Journal journal_;
  std::string kept_;
};

}  // namespace graft::ui
