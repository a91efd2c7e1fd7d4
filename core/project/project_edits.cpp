// A project's edits by hand, and the data for checks across them.
#include "core/base/algorithm.h"
#include "core/edits/make_edit.h"
#include "core/edits/named_inputs.h"
#include "core/history/actions/edit_by_hand.h"
#include "core/project/project.h"
#include "core/verify/inputs.h"

namespace graft {

bool Project::edit(const ModelEdit& edit) {
  ActionContext context;
  return workspace_.perform(std::make_shared<EditAction>(edit), context);
}

std::vector<ModelEdit> Project::edit(const EditOptions& options) {
  std::vector<ModelEdit> made;
  forEachEdit(model(), options, [&](const ModelEdit& next) { edit(made.emplace_back(next)); });
  return made;
}

EditPreview Project::preview(const ModelEdit& edit) { return previewOf(workspace_.borrowModel(), edit); }

void Project::addCheckSettings(const std::function<void(CheckSettings&, const Model&)>& add) {
  CheckSettings added;
  if (const std::optional<std::string> failure = failureOf([&] { add(added, model()); })) {
    added = {};
    const bool isEdited =
        std::ranges::any_of(workspace_.edits(), [](const Edit* edit) { return edit->kind == Edit::Kind::ByHand; });
    if (!isEdited || failureOf([&] { add(added, Excursion(workspace_).at(0)); })) fail("{}", *failure);
    // What is for an input that is still there has to fit it.
    CheckSettings shared = added;
    std::erase_if(shared.shapes, [&](const auto& entry) { return !inputNamed(model(), entry.first); });
    std::erase_if(shared.inputs, [&](const auto& entry) { return !inputNamed(model(), entry.first); });
    checkSettings(model(), shared);
  }
  CheckSettings settings = settings_;
  for (const auto& [name, sizes] : added.shapes) settings.shapes[name] = sizes;
  for (const auto& [name, tensor] : added.inputs) settings.inputs[name] = tensor;
  setCheckSettings(std::move(settings));
}

}  // namespace graft
