#include "core/history/recipe.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/history/actions/add_functions.h"
#include "core/history/actions/apply_all.h"
#include "core/history/actions/apply_at_sites.h"
#include "core/history/actions/choose_target.h"
#include "core/history/actions/convert.h"
#include "core/history/actions/edit_by_hand.h"
#include "core/io/model_file.h"

namespace graft {
namespace {

/// A step's own rewrites, one by one: for a part whose action, done anew, would make other rewrites too.
ActionPtr placesOf(const Model& model, const Step& step) {
  std::vector<ChosenSite> places;
  for (const Edit& edit : step.edits) {
    if (edit.root)
      places.emplace_back(edit.rule, printable(edit.site), printable(scopeOf(model, model[edit.root].graph)));
  }
  RuleList rules = step.action->rules();
  std::erase_if(rules.entries, [&](const RuleList::Entry& entry) {
    return std::ranges::find(places, entry.name, &ChosenSite::rule) == places.end();
  });
  // A set may have stood for a built-in rule.
  for (const ChosenSite& place : places) {
    if (!findNamed(rules.entries, place.rule)) rules.entries.push_back({place.rule});
  }
  return std::make_shared<ApplyAtSitesAction>(std::move(rules), std::move(places));
}

template <class Kind>
bool is(const RecipeStep& step) {
  return dynamic_cast<const Kind*>(step.action.get()) != nullptr;
}

}  // namespace

ModelOrigin ModelOrigin::of(const InputFile& file, const std::stop_token& stop) {
  constexpr uint64_t chunk = 1U << 20U;
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  std::string buffer;
  for (uint64_t offset = 0; offset < file.size(); offset += chunk) {
    throwIfStopped(stop);
    buffer.resize(std::min(chunk, file.size() - offset));
    file.read(offset, buffer.data(), buffer.size());
    XXH3_128bits_update(&state, buffer.data(), buffer.size());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return {file.path(), fmt::format("xxh128:{:016x}{:016x}", hash.high64, hash.low64)};
}

std::string_view sampleText() {
  const auto files = resources();
  return findNamed(files, "samples/tour.onnxtxt")->content;
}

Model loadModelOrSample(const Path& path) {
  return path.empty() ? parseModel(std::string(sampleText())) : inspectModel(path);
}

std::vector<StoredFilePtr> Recipe::ruleFiles() const {
  std::vector<StoredFilePtr> files;
  for (const RecipeStep& step : steps) {
    for (const RuleList::Entry& entry : step.action->rules().entries) {
      const auto same = [&](const StoredFilePtr& known) { return known == entry.file || *known == *entry.file; };
      if (entry.file && std::ranges::none_of(files, same)) files.push_back(entry.file);
    }
  }
  return files;
}

bool Recipe::hasEdits() const { return std::ranges::any_of(steps, is<EditAction>); }

void requireNothingIsLost(const Destination& recipe, const RuleList& rules, const Preparation& run) {
  if (typeOfFile(recipe.path()).kind != FileKind::Recipe) return;
  Recipe old = loadRecipe(recipe.path());
  // It holds nothing but what `--functions` says.
  if (!old.steps.empty() && is<AddFunctionsAction>(old.steps.back())) old.steps.pop_back();
  const auto refuse = [&](std::string_view what) {
    fail(
        "{0} holds {1}, which `apply` would not write again; repeat it with `graft replay {0}`, or choose another name",
        recipe.path().string(), what);
  };
  // Edits come first. Any that follows is a history of its own.
  for (; !old.steps.empty() && is<EditAction>(old.steps[0]) && !old.steps[0].undone;
       old.steps.erase(old.steps.begin())) {
    const size_t kind = dynamic_cast<const EditAction&>(*old.steps[0].action).edit().index();
    if (std::ranges::find(run.edits, kind, &ModelEdit::index) == run.edits.end()) refuse("an edit");
  }
  // The same conversion again, after the rules, only lowers the IR version.
  const auto opsetOf = [](const RecipeStep& step) {
    return is<ConvertAction>(step) && !step.undone ? dynamic_cast<const ConvertAction&>(*step.action).opset() : 0;
  };
  if (old.steps.size() > 2 && opsetOf(old.steps[0]) > 0 && opsetOf(old.steps[0]) == opsetOf(old.steps.back()))
    old.steps.pop_back();
  for (size_t i = 0; i < old.steps.size(); ++i) {
    const RecipeStep& step = old.steps[i];
    if (is<ApplyAtSitesAction>(step)) refuse("chosen sites");
    if (is<ConvertAction>(step) && !run.converts) refuse("a conversion");
    if (!step.action->rules().edited.empty()) refuse("changed built-in rules");
    if (is<ChooseTargetAction>(step) && !run.hasTarget) refuse("a target");
    const bool isFitting = is<ChooseTargetAction>(step) || is<LowerAction>(step) || is<ApplyAllAction>(step);
    if (run.hasTarget && isFitting && std::ranges::any_of(old.steps, is<ChooseTargetAction>) && !step.undone &&
        !step.stopAfter)
      continue;
    const bool isInPlace =
        (is<ConvertAction>(step) && i == 0) || (is<ApplyAllAction>(step) && i + 1 == old.steps.size());
    if (!isInPlace || step.undone || step.stopAfter) refuse("a history of its own");
  }
  for (const StoredFilePtr& file : old.ruleFiles()) {
    const auto hasIt = [&](const RuleList::Entry& entry) {
      return entry.file && (entry.file->text == file->text || resolved(entry.file->name) == resolved(file->name));
    };
    if (std::ranges::none_of(rules.entries, hasIt)) refuse("the rules of " + file->name);
  }
}

std::vector<RecipeStep> recordSteps(const Workspace& workspace, size_t first) {
  std::vector<RecipeStep> result;
  bool lacksItsStart = true;
  for (size_t i = first; i < workspace.steps().size(); ++i) {
    const Step& step = workspace.steps()[i];
    lacksItsStart = lacksItsStart && workspace.resumes(i);
    RecipeStep& recorded = result.emplace_back(RecipeStep{.undone = i >= workspace.position()});
    if (lacksItsStart || (!step.action->mayStopEarly() && (step.cutShort || workspace.resumes(i)))) {
      // A conversion has no site, and lowers whatever is still in its way.
      const bool converts = contains(mapped(step.edits, &Edit::kind), Edit::Kind::Conversion);
      recorded.action = converts ? step.action : placesOf(workspace.model(), step);
      continue;
    }
    recorded.action = step.action;
    recorded.resumes = workspace.resumes(i);
    if (step.cutShort) recorded.stopAfter = step.edits.size();
    recorded.rewrites = step.edits.size();
    recorded.nodesAfter = step.nodesAfter;
  }
  return result;
}

std::vector<RecipeStep> recordRequests(const Workspace& workspace) {
  const std::vector<RecipeStep> made = recordSteps(workspace);
  std::vector<RecipeStep> result;
  for (size_t position = 0; position <= made.size(); ++position) {
    if (position > 0) result.push_back(made[position - 1]);
    // Nothing may stand between a step and the one that resumes it.
    if (position < made.size() && made[position].resumes) continue;
    for (const IdleAction& idle : workspace.idleActionsAt(position))
      result.push_back({.action = idle.action, .undone = position > workspace.position()});
  }
  return result;
}

}  // namespace graft
