#include "ui/features.h"

namespace graft::ui {

void addEditor(Shell& /*shell*/) {}

}  // namespace graft::ui
