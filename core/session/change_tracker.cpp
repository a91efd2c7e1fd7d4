#include "core/session/change_tracker.h"

namespace graft {
namespace {

Footprint footprintOf(const Model& model, const Step& step) {
  Footprint result;
  for (const Edit& edit : step.edits) result.add(model, edit);
  return result;
}

}  // namespace

Footprint ChangeTracker::catchUp(const Workspace& workspace) {
  const std::span steps = std::span(workspace.steps()).first(workspace.position());
  size_t same = 0;
  while (same < std::min(steps.size(), steps_.size()) && steps[same].serial == steps_[same].serial &&
         steps[same].edits.size() == steps_[same].edits)
    ++same;
  Footprint changed;
  for (const Seen& undone : std::span(steps_).subspan(same)) changed.add(undone.footprint);
  steps_.resize(same);
  for (const Step& step : steps.subspan(same))
    changed.add(steps_.emplace_back(step.serial, step.edits.size(), footprintOf(workspace.model(), step)).footprint);
  return changed;
}

}  // namespace graft
