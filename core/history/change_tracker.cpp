#include "core/history/change_tracker.h"

#include <utility>

namespace graft {
namespace {

ChangeSet changeSetOf(const Model& model, const Step& step) {
  ChangeSet result;
  for (const Edit& edit : step.edits) result.add(model, edit);
  return result;
}

}  // namespace

ChangeSet ChangeTracker::catchUp(const Workspace& workspace) {
  const std::span steps = std::span(workspace.steps()).first(workspace.position());
  size_t same = 0;
  while (same < std::min(steps.size(), steps_.size()) && steps[same].serial == steps_[same].serial &&
         steps[same].edits.size() == steps_[same].edits)
    ++same;
  ChangeSet changed{.everything = std::exchange(declarations_, workspace.declarations()) != workspace.declarations()};
  for (const Seen& undone : std::span(steps_).subspan(same)) changed.add(undone.changeSet);
  steps_.resize(same);
  for (const Step& step : steps.subspan(same))
    changed.add(steps_.emplace_back(step.serial, step.edits.size(), changeSetOf(workspace.model(), step)).changeSet);
  return changed;
}

}  // namespace graft
