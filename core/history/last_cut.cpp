#include "core/history/last_cut.h"

#include "core/history/actions/edit_by_hand.h"

namespace graft {

size_t positionAfterLastCut(const Workspace& workspace) {
  for (size_t position = workspace.position(); position > 0; --position) {
    const auto* action = dynamic_cast<const EditAction*>(workspace.steps()[position - 1].action.get());
    if (action && std::holds_alternative<CutModel>(action->edit())) return position;
  }
  return 0;
}

}  // namespace graft
