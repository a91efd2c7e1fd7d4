#include "ui/features.h"

namespace graft::ui {

void addDebugger(Shell& /*shell*/) {}

}  // namespace graft::ui
