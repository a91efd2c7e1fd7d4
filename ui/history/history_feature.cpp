#include "ui/features.h"
#include "ui/history/history_panel.h"

namespace graft::ui {

void addHistory(Shell& shell) { shell.addPanel(new HistoryPanel(shell.document()), "History", Side::Bottom); }

}  // namespace graft::ui
